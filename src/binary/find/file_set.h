/*
 * Finding the files of one binary: its image, its symbol table and its DWARF.
 *
 * A file is taken only if its build id is the wanted one. The search goes on past a stripped copy, until all
 * three are found or no place is left.
 */
#pragma once

#include "base/finding.h"
#include "binary/elf/elf_file.h"
#include "binary/find/search.h"

struct wanted_file {
    const char *path;
    struct build_id build_id;
    bool is_named_by_user; /* `path` is a path of this machine, and is not looked for anywhere else */
    const struct search_options *options;
};

/* The three may be one file, and any of them may be NULL. */
struct file_set {
    struct elf_file *image, *symbols, *dwarf;
    struct finding refusal;      /* of the first file that was turned down */
    struct finding link_refusal; /* the same of the files that the image's debuglink led to */
    struct finding absence;      /* why nothing could be read at the recorded path */
    struct finding doubt;        /* why the image may not be the one that ran */
    VECTOR(struct elf_file *) owned;
    struct arena arena;
};

void file_set_find(struct file_set *set, const struct wanted_file *wanted);
void file_set_free(struct file_set *set);

/* Finds the file to which dwz moved what `debug_file` shares with others, as `dwarf` of the set. */
void file_set_find_supplement(struct file_set *set, const struct elf_file *debug_file, struct bytes link,
                              const struct search_options *options);
