/*
 * Finding the files of one binary: its image, its symbol table and its DWARF.
 *
 * The inode that ran settles which build is wanted; else the recorded build id does; else the first file of
 * the right name. After that, a file is taken only if it has that id. The search goes on past a stripped
 * copy, until all three are found or no place is left.
 */
#pragma once

#include "base/finding.h"
#include "binary/elf/elf_file.h"
#include "binary/find/wanted_file.h"

/* The three may be one file, and any of them may be NULL. */
struct file_set {
    struct elf_file *image, *symbols, *dwarf;
    struct finding refusal;      /* of the first file that was turned down */
    struct finding link_refusal; /* the same of the files that the image's debuglink led to */
    struct finding absence;      /* why nothing could be read at the recorded path */
    struct finding doubt;        /* why the image may not be the one that ran */
    bool is_at_recorded_path;    /* the image is, on this machine */
    VECTOR(struct elf_file *) owned;
    struct arena arena;
};

void file_set_find(struct file_set *set, const struct wanted_file *wanted);
void file_set_free(struct file_set *set);

/* Finds the file to which dwz moved what `debug_file` shares with others, as `dwarf` of the set. */
void file_set_find_supplement(struct file_set *set, const struct elf_file *debug_file, struct bytes link,
                              const struct search_options *options);
