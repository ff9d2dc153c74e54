/* The perf map of one process, which may be yet to come, read as it grows. */
#pragma once

#include "base/vector.h"

struct map_file {
    char *path;
    int fd;             /* -1 unless it is open */
    int64_t born_ns;    /* since 1970: a file that is older is left from another process with this pid */
    uint64_t read_size; /* up to the end of a line */
};

/* `not_before_ns` stands for the start of a process that is gone. */
struct map_file map_file_of(int32_t pid, int64_t not_before_ns);

/* False unless the process has written it. */
bool map_file_exists(const struct map_file *map);
bool map_file_open(struct map_file *map);
void map_file_close(struct map_file *map);

/* Replaces `lines` by the whole lines that are new, or by all if the file was begun anew. */
void map_file_read(struct map_file *map, char_vector *lines);

/* Puts these lines before those that it has. */
void map_file_prepend(const struct map_file *map, const char_vector *lines);

/* With the list of libraries that older releases of .NET write beside it. */
void map_file_remove(const struct map_file *map);
