/* Reading files whose paths come from a recording, and so may name anything. */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "base/vector.h"

bool file_is_regular(const char *path);

/* A descriptor, or -1. Anything but a regular file is left unopened: a FIFO blocks, and a device may act. */
int file_open_regular(const char *path);

/* Appends a regular file's content, and after it a NUL that `count` leaves out. */
MUST_CHECK bool file_read_text(const char *path, char_vector *text);

/* A descriptor of a new file in $TMPDIR that has no name, or -1. */
int file_open_temporary(void);

/* Nanoseconds since 1970. */
static inline int64_t file_time_ns(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* What follows the last slash. */
const char *path_base_name(const char *path);

/* What precedes the last slash, or "."; the caller frees it. */
char *path_directory(const char *path);
