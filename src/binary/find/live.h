/* A recorded process that still runs. Through /proc, it shows the files of its container. */
#pragma once

#include "binary/find/search.h"

/* What tells a process from a later one with its pid. A zeroed one is none. */
struct recorded_process {
    int32_t pid;
    uint64_t program_addr, program_inode; /* of its first mapping of a file; the inode may be 0 */
};

struct live_process {
    char root[32];      /* such as "/proc/12/root"; "" if it sees the files that we see */
    int32_t inner_pid;  /* what it knows itself by */
    int64_t started_ns; /* since 1970 */
};

/* False unless the process of that pid is shown to be the recorded one. */
MUST_CHECK bool live_process_find(const struct recorded_process *recorded,
                                  const struct search_options *options, struct live_process *live);
