/*
 * Finding the files of one binary: its image, its symbol table and its DWARF.
 *
 * The inode that ran settles which build is wanted; else the recorded build id does; else the first file of
 * the right name. After that, a file is taken only if it has that id. The search goes on past a stripped
 * copy, until all three are found or no place is left.
 */
#pragma once

#include "binary/find/found_files.h"
#include "binary/find/wanted_file.h"

void file_set_find(struct file_set *set, const struct wanted_file *wanted);
/* Closes the files, and keeps the findings. */
void file_set_close(struct file_set *set);
void file_set_free(struct file_set *set);

/* Finds the file to which dwz moved what `debug_file` shares with others, as `dwarf` of the set. */
void file_set_find_supplement(struct file_set *set, const struct elf_file *debug_file, struct bytes link,
                              const struct search_options *options);
