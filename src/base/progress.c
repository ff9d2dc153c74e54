#include "base/progress.h"

#include <time.h>

void progress_stage(struct progress *progress, const char *name)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t now_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    const char *current = progress->stage;
    if (current)
        vector_push(&progress->finished, (struct stage_time){current, now_ns - progress->stage_start_ns});
    progress->stage_start_ns = now_ns;
    progress->done_bytes = 0;
    progress->total_bytes = 0;
    progress->stage = name;
}

void progress_free(struct progress *progress)
{
    vector_free(&progress->finished);
}
