/* A search for the files of one binary, and what becomes of each file that it comes across. */
#pragma once

#include "base/text.h"
#include "binary/find/found_files.h"
#include "binary/find/wanted_file.h"

struct search {
    struct file_set *set;
    const struct wanted_file *wanted;
    const struct search_options *options;
    const char *path;         /* as recorded, without the kernel's note that it was deleted */
    const char *root;         /* the symfs, else that of a live container, else "" */
    struct build_id build_id; /* of the build that is wanted, once that is settled */
    bool was_deleted, wants_only_dwarf, is_following_link;
};

bool search_is_complete(const struct search *search);

/* These take over the file. The first gives it every part that it can fill. */
void search_take(struct search *search, struct elf_file *file);
PRINTF_LIKE(3) void search_refuse(struct search *search, struct elf_file *file, const char *format, ...);
/* Takes or refuses it by its build id. With none to go by, the first file is believed. It may be NULL. */
void search_consider(struct search *search, struct elf_file *file);

/* Considers the file there, unless the search is complete. */
PRINTF_LIKE(2) void search_try(struct search *search, const char *format, ...);
