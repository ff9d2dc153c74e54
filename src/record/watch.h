/* The supervisor's children and descriptors, and one turn of waiting for them. */
#pragma once

#include "base/clock.h"
#include "record/generators.h"
#include "record/held_program.h"
#include "record/perf.h"
#include "record/span.h"

struct watch {
    int line_fd, stream_fd, signals_fd;
    struct perf perf;
    struct program program; /* its pid is 0 once it is reaped */
    struct relay relay;
    struct relay_copy copy;
    struct span span;
    struct generators generators;
    id_vector recorded_pids; /* those of the request, and their descendants as perf started */

    int program_status;
    bool has_children;
    bool may_begin;
    int stop_signal;          /* the first that asked us to stop, or 0 */
    bool group_was_signalled; /* as by Ctrl-C, so the program has had it too */
};

/* Blocks the signals that a turn reads, and gives the mask that there was. */
MUST_CHECK bool watch_signals(struct watch *watch, sigset_t *inherited, struct error *error);

/* Waits a hundredth of a second at most, moves records along, and notes what has happened. */
void watch_turn(struct watch *watch);

static inline bool watch_is_abandoned(const struct watch *watch)
{
    return watch->line_fd < 0;
}

static inline uint64_t watch_now_ms(void)
{
    return monotonic_ns() / 1000000;
}
