/*
 * Where an output goes, and how it gets there whole or not at all.
 *
 * A regular file's bytes go to a draft, which has no name where the file system allows, and take the file's
 * place only when every output is complete. Pipes and devices are written directly.
 */
#pragma once

#include <limits.h>
#include <stddef.h>

#include "base/error.h"

struct destination {
    int fd;
    char *name;                /* for messages */
    char *target;              /* with its links followed; NULL if `fd` is the destination itself */
    char draft_path[PATH_MAX]; /* empty while the draft has no name */
    bool is_copied;            /* into the target, which cannot be replaced by another file */
    enum { UNPLACED, CREATED, EXCHANGED, OVERWRITTEN, REPLACED } state;
    int old_bytes; /* a descriptor of what was overwritten */
};

/* "-" is standard output. With `in_place`, even a regular file is written directly. It needs closing even on
 * failure. */
MUST_CHECK bool destination_open(struct destination *destination, const char *path, bool in_place,
                                 struct error *error);

/* Says that all is written, so that the reader of a pipe sees its end. On failure, errno has the cause. */
MUST_CHECK bool destination_finish(struct destination *destination);

/* Puts all drafts in place, or none. */
MUST_CHECK bool destinations_commit(struct destination *const *all, size_t count, struct error *error);

/* Discards what was not committed. */
void destination_close(struct destination *destination);

/* Where the links of a path's last part lead, whether or not there is a file; NULL for a loop. The caller
 * frees it. */
char *path_follow_links(const char *path);
