#include "resolve/machine/wall_clock.h"

#include "io/proc.h"

/* Recorded times may be any number, so the sums wrap. */
int64_t wall_clock_latest(const struct modules *modules, uint64_t record_ns)
{
    const struct recording_info *info = recording_info(modules->recording);
    const uint64_t written_ns = (uint64_t)modules->search->recording_modified_ns;
    if (info->wall_ns)
        return (int64_t)(info->wall_ns + record_ns - info->wall_reference_ns + WALL_CLOCK_SLACK_NS);
    return written_ns ? (int64_t)(written_ns + record_ns - modules->last_record_ns + WALL_CLOCK_SLACK_NS) : 0;
}

/* A copy of a recording is dated too late, and so is a boot that came after it. The earlier is believed. */
int64_t wall_clock_earliest(const struct modules *modules, uint64_t record_ns)
{
    int64_t estimate = wall_clock_latest(modules, record_ns);
    if (!recording_info(modules->recording)->wall_ns) {
        const int64_t from_boot = (int64_t)((uint64_t)proc_boot_ns() + record_ns);
        estimate = estimate ? MIN(estimate, from_boot) : from_boot;
    }
    return MAX(estimate, 2 * WALL_CLOCK_SLACK_NS) - 2 * WALL_CLOCK_SLACK_NS;
}
