/*
 * Builds the stacks of samples on all threads, while the next ones are being read.
 *
 * A sample goes into a batch with a copy of its process's maps. Any thread builds a batch, and whichever
 * finishes the oldest enters it in the profile, so the result is that of one thread. From stack_queue_new
 * until stack_queue_close, nothing else may touch the profile's locations, stacks, totals and activity.
 */
#pragma once

#include "resolve/stacks/batch.h"

struct stack_queue *stack_queue_new(struct machine *machine, bool injects_leaf_callers);

/* `record` is the one just read, and `process` its own; only STACK_TO_BUILD needs them. */
void stack_queue_add(struct stack_queue *queue, const struct queued_sample *sample,
                     const struct record *record, struct process *process);

/* Waits until all that was added is in the profile. Then closes the binaries, if too many are open. */
void stack_queue_rest(struct stack_queue *queue);

/* To be called every so many records. A sample holds on to the input around it, so rare ones must not linger.
 */
void stack_queue_sweep(struct stack_queue *queue);

/* Waits for all, and frees the queue. */
void stack_queue_close(struct stack_queue *queue);
