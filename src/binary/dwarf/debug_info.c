#include "binary/dwarf/debug_info.h"

#include <unistd.h>

#include "binary/dwarf/unpacked.h"

static uint64_t lowest_code_address(Elf *elf)
{
    uint64_t lowest = UINT64_MAX;
    for (struct elf_section section = {0}; elf_next_section(elf, &section);)
        if (section.header.sh_flags & SHF_EXECINSTR)
            lowest = MIN(lowest, section.header.sh_addr);
    return MAX(lowest, 2);
}

/* Sought here because libdw would take any file at the link's path, whatever its build id. */
static void open_supplement(struct debug_info *info, Elf *elf, const struct search_options *options,
                            struct workers *workers)
{
    struct file_set *files = &info->supplement_files;
    /* libdw 0.188 follows the references of DWARF 5's own kind of supplement into the wrong file. */
    if (elf_named_bytes(elf, ".debug_sup").size) {
        info->missing_supplement = "(.debug_sup)";
        return;
    }
    const struct bytes link = elf_named_bytes(elf, ".gnu_debugaltlink");
    if (!link.size)
        return;
    file_set_find_supplement(files, info->main.file, link, options);
    info->supplement.file = files->dwarf;
    if (files->dwarf)
        info->supplement.unpacked = debug_file_unpack(files->dwarf->elf, workers);
    else
        info->missing_supplement = arena_copy(&files->arena, (const char *)link.data, link.size);
}

struct debug_info *debug_info_open(const struct elf_file *file, const struct search_options *options,
                                   struct workers *workers)
{
    struct debug_info *info = memory_new(1, sizeof *info);
    info->main.file = file;
    AUTO_FREE char *real_path = realpath(file->path, NULL);
    info->package = arena_format(&info->supplement_files.arena, "%s.dwp", real_path ? real_path : file->path);
    Elf *elf = elf_file_reopen(file, NULL);
    if (elf) {
        info->code_start = lowest_code_address(elf);
        info->main.unpacked = debug_file_unpack(elf, workers);
        open_supplement(info, elf, options, workers);
    }
    shortage_check();
    elf_end(elf);
    return info;
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    elf_file_free(info->main.unpacked);
    elf_file_free(info->supplement.unpacked);
    file_set_free(&info->supplement_files);
    free(info);
}

static const struct elf_file *readable(const struct debug_file *debug_file)
{
    return debug_file->unpacked ? debug_file->unpacked : debug_file->file;
}

/* libdw would do it too, but passes over a section for which it lacks the memory. */
static Elf *with_sections_inflated(Elf *elf)
{
    for (struct elf_section section = {0}; elf_next_section(elf, &section);)
        if (section.header.sh_flags & SHF_COMPRESSED && elf_compress(section.handle, 0, 0) < 0)
            shortage_check();
    return elf;
}

static Dwarf *begin_dwarf(const struct elf_file *file, Elf **elf)
{
    /* libdw learns from the descriptor in which directory to look for .dwo files. */
    int fd;
    *elf = elf_file_reopen(file, &fd);
    Dwarf *dwarf = *elf ? dwarf_begin_elf(with_sections_inflated(*elf), DWARF_C_READ, NULL) : NULL;
    if (fd >= 0) {
        elf_cntl(*elf, ELF_C_FDDONE);
        close(fd);
    }
    return dwarf;
}

static struct cursor section_cursor(const struct debug_handle *handle, const char *name)
{
    return elf_file_cursor(handle->info->main.file, elf_named_bytes(handle->elf, name));
}

bool debug_handle_open(struct debug_handle *handle, const struct debug_info *info)
{
    *handle = (struct debug_handle){.info = info};
    handle->dwarf = begin_dwarf(readable(&info->main), &handle->elf);
    if (!handle->dwarf)
        return false;
    if (info->supplement.file &&
        (handle->supplement = begin_dwarf(readable(&info->supplement), &handle->supplement_elf)))
        dwarf_setalt(handle->dwarf, handle->supplement);
    handle->lines = section_cursor(handle, ".debug_line");
    handle->strings = section_cursor(handle, ".debug_str");
    handle->line_strings = section_cursor(handle, ".debug_line_str");
    handle->aranges = section_cursor(handle, ".debug_aranges");
    return true;
}

Dwarf_Die debug_handle_original_unit(struct debug_handle *handle, Dwarf_Die *unit)
{
    if (handle->info->main.unpacked && !handle->original_elf && !handle->info->missing_supplement) {
        handle->original = begin_dwarf(handle->info->main.file, &handle->original_elf);
        if (handle->original && handle->supplement)
            dwarf_setalt(handle->original, handle->supplement);
    }
    Dwarf_Die original;
    return handle->original && dwarf_offdie(handle->original, dwarf_dieoffset(unit), &original) ? original
                                                                                                : *unit;
}

void debug_handle_close(struct debug_handle *handle)
{
    dwarf_end(handle->original);
    elf_end(handle->original_elf);
    dwarf_end(handle->dwarf);
    dwarf_end(handle->supplement);
    elf_end(handle->elf);
    elf_end(handle->supplement_elf);
}
