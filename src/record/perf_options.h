/* The options of `perf record` that make a true profile, as far as this perf and this kernel allow. */
#pragma once

#include "base/arena.h"
#include "record/event_list.h"
#include "record/kernel_settings.h"

struct plan {
    const struct record_request *request;
    struct kernel_abilities kernel;
    const char *perf_help;    /* what `perf record -h` prints; borrowed */
    struct event_kinds kinds; /* of the events asked for */
    uint64_t buffer_bytes;    /* for each CPU */
};

struct plan plan_make(const struct record_request *request, struct kernel_abilities kernel,
                      const char *perf_help);

/* For another try, after the kernel refused the buffer. False if there is no smaller one. */
bool plan_shrink_buffer(struct plan *plan);

/* Whether perf answers "ping" on a control descriptor. */
bool plan_has_control(const struct plan *plan);

/* Appends perf's whole command line, but for that descriptor. `program_pid` is that of the command. */
void plan_words(const struct plan *plan, int32_t program_pid, string_vector *words, struct arena *arena);

/* Whether the user's words name events, which then take the place of ours. */
bool plan_has_users_events(const struct record_request *request);

/*
 * How long the user's -D has the command run unrecorded, or 0. perf would sleep before it lets us start the
 * command, so it is we who wait.
 */
uint64_t plan_delay_ms(const struct record_request *request);
