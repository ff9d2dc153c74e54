#include "binary/find/candidates.h"

bool search_is_complete(const struct search *search)
{
    const struct file_set *set = search->set;
    return set->dwarf && (search->wants_only_dwarf || (set->image && set->symbols));
}

void search_take(struct search *search, struct elf_file *file)
{
    struct file_set *set = search->set;
    if (file->has_code && (!set->image || (set->image->is_cut_short && !file->is_cut_short)))
        set->image = file;
    if (!set->dwarf && (file->has_dwarf || search->wants_only_dwarf))
        set->dwarf = file;
    /* The table beside the DWARF is whole, whereas another may have lost its local symbols. */
    if (file->has_symtab && (!set->symbols || set->dwarf == file))
        set->symbols = file;
    if (!search->build_id.size)
        search->build_id = file->build_id;
    if (file == set->image || file == set->dwarf || file == set->symbols)
        vector_push(&set->owned, file);
    else
        elf_file_free(file);
}

void search_refuse(struct search *search, struct elf_file *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *reason = string_vformat(format, arguments);
    va_end(arguments);
    struct finding *first = search->is_following_link ? &search->set->link_refusal : &search->set->refusal;
    if (!first->code)
        *first = (struct finding){.code = search->is_following_link ? FINDING_DEBUG_FILE_REFUSED
                                                                    : FINDING_FILE_REFUSED,
                                  .subject = arena_string(&search->set->arena, file->path),
                                  .detail = arena_string(&search->set->arena, reason)};
    elf_file_free(file);
}

void search_consider(struct search *search, struct elf_file *file)
{
    if (!file)
        return;
    if (!search->build_id.size && search->set->owned.count)
        elf_file_free(file);
    else if (!search->build_id.size || build_id_equal(&search->build_id, &file->build_id))
        search_take(search, file);
    else
        search_refuse(search, file, "has %s%s instead of %s",
                      file->build_id.size ? "build id " : "no build id", build_id_format(&file->build_id).hex,
                      build_id_format(&search->build_id).hex);
}

void search_try(struct search *search, const char *format, ...)
{
    if (search_is_complete(search))
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = string_vformat(format, arguments);
    va_end(arguments);
    search_consider(search, elf_file_open(path));
}
