/* Finding a file that has no build id and is no ELF file: a perf map, a jitdump or a zip. */
#pragma once

#include "binary/find/live.h"

struct plain_file {
    char *path;    /* NULL if it is nowhere; the caller frees it */
    bool is_given; /* it lies where the user said to look */
};

/* `path` is as recorded. */
struct plain_file plain_file_find(const char *path, const struct recorded_process *process,
                                  const struct search_options *options);

/* The map of a process, which in a container names it after its inner pid. */
struct plain_file plain_file_find_perf_map(const struct recorded_process *process,
                                           const struct search_options *options);

#define PERF_MAP_PATH "/tmp/perf-%d.map"
