/* What was recorded, and all that was lost, cut or guessed on the way to a profile. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

/* One per event as recorded, before any filter. */
struct event_count {
    const char *name;
    uint64_t samples, period;
};

/* A zeroed one is empty. It owns its strings. */
struct quality {
    VECTOR(struct event_count) events;
    uint64_t lost;             /* records or samples that never reached the recording */
    uint64_t truncated_stacks; /* these four count samples */
    uint64_t broken_stacks;    /* the chain ends at an address that nothing maps */
    uint64_t leaf_callers_injected;
    uint64_t leaf_callers_unproven; /* the leaf has no frame, and its caller could not be proved */
    bool incomplete;                /* the input was cut short or damaged */
    string_vector warnings;         /* each a sentence with the cause and the cure */
    struct arena arena;
};

/* Adds to the event of that name. */
void quality_count_event(struct quality *quality, struct event_count count);

/* Repeats are dropped. */
PRINTF_LIKE(2) void quality_warn(struct quality *quality, const char *format, ...);

void quality_merge(struct quality *into, const struct quality *from);
void quality_free(struct quality *quality);
