/*
 * When a record was made, in nanoseconds since 1970, for comparing with the times of files; 0 if nothing
 * tells.
 *
 * Only perf record -k states that. Otherwise the last record came before the recording was last written, and
 * perf's clock counts from about the boot. Both functions need all records to have been read.
 */
#pragma once

#include "resolve/machine/modules.h"

/* Files are stamped by a coarse clock. */
#define WALL_CLOCK_SLACK_NS INT64_C(200000000)

int64_t wall_clock_earliest(const struct modules *modules, uint64_t record_ns);
int64_t wall_clock_latest(const struct modules *modules, uint64_t record_ns);
