/*
 * The DWARF of one binary, ready to be read by several threads.
 *
 * A libdw handle serves one thread, and would inflate its own copy of every compressed section. So sections
 * are inflated here, once, and lent to each handle.
 */
#pragma once

#include <elfutils/libdw.h>

#include "binary/find/file_set.h"

struct inflated_section {
    size_t index;
    byte_vector bytes;
};

struct debug_file {
    const struct elf_file *file;
    VECTOR(struct inflated_section) inflated;
};

struct debug_info {
    struct debug_file main, supplement; /* dwz moves what files share to the supplement */
    struct file_set supplement_files;
    const char *missing_supplement; /* the name of one that is needed and cannot be used, or NULL */
    uint64_t code_start;            /* linkers leave the code that they discard at addresses below this */
};

/* `file` is borrowed. */
struct debug_info *debug_info_open(const struct elf_file *file, const struct search_options *options);
void debug_info_free(struct debug_info *info);

/* One thread's view. */
struct debug_handle {
    const struct debug_info *info;
    Elf *elf, *supplement_elf;
    Dwarf *dwarf, *supplement;
    struct cursor lines, strings, line_strings; /* .debug_line, .debug_str, .debug_line_str */
};

/* To be closed even if it fails. */
MUST_CHECK bool debug_handle_open(struct debug_handle *handle, const struct debug_info *info);
void debug_handle_close(struct debug_handle *handle);
