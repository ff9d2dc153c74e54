/*
 * The records that we add to perf's stream: when the recording began and ended, and the stacks of threads
 * that were asleep already. They are of kinds that perf knows, so a kept recording opens in perf, and gives
 * perfconv the same profile again.
 */
#pragma once

#include "base/cursor.h"
#include "record/sleepers.h"

/* What perf writes before any sample: the events, and the processes as it found them. */
struct stream_head {
    size_t size;       /* it ends with a whole record */
    struct bytes attr; /* the first event's; empty unless its times are those of CLOCK_MONOTONIC */
};

/* `stream` is from the first byte on, and must outlive the result. */
struct stream_head stream_head_find(struct bytes stream);

void additions_append_span(byte_vector *out, uint64_t began_ns, uint64_t ended_ns);

/* An event of our own, and a sample of it for each of these threads that has slept since it was listed. */
void additions_append_sleepers(byte_vector *out, const struct stream_head *head,
                               sleeping_thread_vector *threads);
