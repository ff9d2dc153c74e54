/*
 * The syntax of the line that begins a sample in perf script's text. perf prints those of these fields that
 * it is asked for, always in this order:
 *
 *     comm  pid/tid  [cpu]  mode  date  time:  period  event:  the rest
 *
 * A thread's name may look like any of them. So a line is read outwards from its time, or else from its
 * event.
 */
#pragma once

#include "base/cursor.h"

/* What was not printed is empty, 0, or for an id, -1. */
struct sample_line {
    struct bytes comm, event;
    struct bytes rest; /* a frame, the arguments of a tracepoint, or a record that is no sample */
    int32_t pid, tid, cpu;
    bool has_period;
    uint64_t time_ns, period;
};

/* What the lines of a text are known by. Each is a less certain sign than the one before. */
enum landmark { LANDMARK_TIME, LANDMARK_EVENT, LANDMARK_NONE };

/* False if the line lacks that landmark. */
bool sample_line_parse(struct bytes line, enum landmark landmark, struct sample_line *sample);
