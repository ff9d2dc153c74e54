/*
 * Interns stacks and adds up totals on another thread, while the next samples are being read.
 *
 * That work is mostly cache misses, and needs nothing but the profile's stacks, totals and activity. From
 * stack_queue_add until stack_queue_finish, nothing else may touch those. Samples keep their order.
 */
#pragma once

#include "base/workers.h"
#include "profile/profile.h"

struct stack_queue *stack_queue_new(struct profile *profile, struct workers *workers);
void stack_queue_free(struct stack_queue *queue);

struct queued_amount {
    struct total amount; /* but for its stack */
    uint64_t elapsed_ns;
    enum { UNTIMED, AT_MOMENT, FOR_ITS_WEIGHT } activity;
    bool is_kept; /* the profile's next sample is waiting for the id of its total */
};

/* Adds it under the stack of these locations, leaf first, in good time. */
void stack_queue_add(struct stack_queue *queue, const id_vector *locations, struct queued_amount amount);
void stack_queue_finish(struct stack_queue *queue);
