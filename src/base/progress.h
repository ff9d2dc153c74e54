/* Where the work has got to. One thread reports; any other may watch. */
#pragma once

#include <stdatomic.h>

#include "base/vector.h"

struct stage_time {
    const char *name;
    uint64_t elapsed_ns;
};

/* A zeroed one is ready. */
struct progress {
    uint64_t stage_start_ns;
    _Atomic(const char *) stage;
    _Atomic uint64_t done_bytes, total_bytes; /* within the stage; 0: unknown */
    VECTOR(struct stage_time) finished;
};

/* Ends the current stage and begins the next, unless that is NULL. The name is borrowed. */
void progress_stage(struct progress *progress, const char *name);
void progress_free(struct progress *progress);
