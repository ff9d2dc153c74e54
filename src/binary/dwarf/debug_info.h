/* The DWARF of one binary, ready to be read by several threads, each with a handle of its own. */
#pragma once

#include <elfutils/libdw.h>

#include "base/workers.h"
#include "binary/find/file_set.h"

struct debug_file {
    const struct elf_file *file;
    struct elf_file *unpacked; /* read in its place, unless NULL */
};

struct debug_info {
    struct debug_file main, supplement; /* dwz moves what files share to the supplement */
    struct file_set supplement_files;
    const char *missing_supplement; /* the name of one that is needed and cannot be used, or NULL */
    const char *package;            /* where libdw would look for a .dwp file */
    uint64_t code_start;            /* linkers leave the code that they discard at addresses below this */
};

/* `file` is borrowed. */
struct debug_info *debug_info_open(const struct elf_file *file, const struct search_options *options,
                                   struct workers *workers);
void debug_info_free(struct debug_info *info);

/* One thread's view. */
struct debug_handle {
    const struct debug_info *info;
    Elf *elf, *supplement_elf, *original_elf;
    Dwarf *dwarf, *supplement, *original;
    struct cursor lines, strings, line_strings, aranges; /* .debug_line, _str, _line_str and _aranges */
};

/* To be closed even if it fails. */
MUST_CHECK bool debug_handle_open(struct debug_handle *handle, const struct debug_info *info);

/*
 * The same unit in a handle from which libdw can find its .dwo or .dwp file: it seeks them beside the file
 * that it has open, and an unpacked copy lies nowhere.
 */
Dwarf_Die debug_handle_original_unit(struct debug_handle *handle, Dwarf_Die *unit);
void debug_handle_close(struct debug_handle *handle);
