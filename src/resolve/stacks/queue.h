/*
 * Interns stacks and adds up totals on another thread, while the next samples are being read.
 *
 * That work is mostly cache misses, and needs nothing but the profile's stacks and totals. From
 * stack_queue_add until stack_queue_drain, nothing else may touch those two. Samples keep their order.
 */
#pragma once

#include "base/workers.h"
#include "profile/profile.h"

struct stack_queue *stack_queue_new(struct profile *profile, struct workers *workers);
void stack_queue_free(struct stack_queue *queue);

/* Adds `amount` under the stack of these locations, leaf first, in good time. */
void stack_queue_add(struct stack_queue *queue, const id_vector *locations, struct total amount);
void stack_queue_drain(struct stack_queue *queue);

/* For a stack whose id is needed now. Drains the queue. */
stack_id stack_queue_intern(struct stack_queue *queue, thread_id thread, const id_vector *locations);
