#include "binary/dwarf/debug_info.h"

#include <unistd.h>

#include "base/text.h"
#include "binary/dwarf/open.h"
#include "binary/elf/inflate.h"

static void inflate_sections(struct debug_file *debug_file, Elf *elf)
{
    for (struct elf_section section = {0}; elf_next_section(elf, &section);) {
        struct inflated_section inflated = {.index = elf_ndxscn(section.handle)};
        if (debug_section_is_used(section.name) && inflate_section(elf, section.handle, &inflated.bytes))
            vector_push(&debug_file->inflated, inflated);
    }
}

static uint64_t lowest_code_address(Elf *elf)
{
    uint64_t lowest = UINT64_MAX;
    for (struct elf_section section = {0}; elf_next_section(elf, &section);)
        if (section.header.sh_flags & SHF_EXECINSTR)
            lowest = MIN(lowest, section.header.sh_addr);
    return MAX(lowest, 2);
}

/* Sought here because libdw would take any file at the link's path, whatever its build id. */
static void open_supplement(struct debug_info *info, Elf *elf, const struct search_options *options)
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
        inflate_sections(&info->supplement, files->dwarf->elf);
    else
        info->missing_supplement = arena_copy(&files->arena, (const char *)link.data, link.size);
}

struct debug_info *debug_info_open(const struct elf_file *file, const struct search_options *options)
{
    struct debug_info *info = memory_new(1, sizeof *info);
    info->main.file = file;
    Elf *elf = elf_file_reopen(file, NULL);
    if (elf) {
        info->code_start = lowest_code_address(elf);
        inflate_sections(&info->main, elf);
        open_supplement(info, elf, options);
    }
    elf_end(elf);
    return info;
}

static void debug_file_free(struct debug_file *debug_file)
{
    vector_each (section, &debug_file->inflated)
        vector_free(&section->bytes);
    vector_free(&debug_file->inflated);
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    debug_file_free(&info->main);
    debug_file_free(&info->supplement);
    file_set_free(&info->supplement_files);
    free(info);
}

static void lend_section(Elf *elf, const struct inflated_section *inflated)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(elf, inflated->index);
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getshdr(section, &header))
        return;
    data->d_buf = inflated->bytes.items;
    data->d_size = inflated->bytes.count;
    data->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
}

static Dwarf *begin_dwarf(const struct debug_file *debug_file, Elf **elf)
{
    /* libdw learns from the descriptor in which directory to look for .dwo files. */
    int fd;
    *elf = elf_file_reopen(debug_file->file, &fd);
    vector_each (inflated, &debug_file->inflated)
        lend_section(*elf, inflated);
    Dwarf *dwarf = debug_sections_open(*elf);
    if (fd >= 0) {
        elf_cntl(*elf, ELF_C_FDDONE);
        close(fd);
    }
    return dwarf;
}

/* Only after libdw has inflated the sections of the old ".zdebug" kind. */
static struct cursor section_cursor(const struct debug_handle *handle, const char *suffix)
{
    struct bytes bytes = {0};
    for (struct elf_section section = {0}; elf_next_section(handle->elf, &section);)
        if (debug_section_is_used(section.name) && !(section.header.sh_flags & SHF_COMPRESSED) &&
            text_equal(strchr(section.name, '_') + 1, suffix))
            bytes = elf_section_bytes(section.handle);
    return elf_file_cursor(handle->info->main.file, bytes);
}

bool debug_handle_open(struct debug_handle *handle, const struct debug_info *info)
{
    *handle = (struct debug_handle){.info = info};
    handle->dwarf = begin_dwarf(&info->main, &handle->elf);
    if (!handle->dwarf)
        return false;
    if (info->supplement.file &&
        (handle->supplement = begin_dwarf(&info->supplement, &handle->supplement_elf)))
        dwarf_setalt(handle->dwarf, handle->supplement);
    handle->lines = section_cursor(handle, "line");
    handle->strings = section_cursor(handle, "str");
    handle->line_strings = section_cursor(handle, "line_str");
    return true;
}

void debug_handle_close(struct debug_handle *handle)
{
    dwarf_end(handle->dwarf);
    dwarf_end(handle->supplement);
    elf_end(handle->elf);
    elf_end(handle->supplement_elf);
}
