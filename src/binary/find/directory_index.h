/*
 * The ELF files in and below some directories and in tarballs, by build id and by inode. They are read once,
 * at the first question, which any thread may ask. Files are given in an order that does not vary.
 */
#pragma once

#include "base/error.h"
#include "binary/elf/elf_file.h"

struct directory_index;

/* `places` is borrowed. Those that are no directories are unpacked now; NULL if that fails. */
struct directory_index *directory_index_new(const string_vector *places, struct error *error);
void directory_index_free(struct directory_index *index);

/* Opens the file with that build id or inode that has this rank among them; NULL past the last. */
struct elf_file *directory_index_open_build(struct directory_index *index, const struct build_id *id,
                                            size_t rank);
struct elf_file *directory_index_open_inode(struct directory_index *index, uint64_t inode, size_t rank);

/* The symbol list that perf archive packed for that kernel, and its name; empty if no tarball has it. */
struct bytes directory_index_kallsyms(const struct directory_index *index, const struct build_id *id,
                                      const char **name);
