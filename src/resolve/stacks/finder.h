/*
 * The profile's stack for each sample.
 *
 * Most call chains repeat an earlier one, so a repeat is noticed by its bytes before anything else is done.
 * Only the rest are built and interned.
 */
#pragma once

#include "resolve/machine/machine.h"

struct stack_finder *stack_finder_new(struct machine *machine, bool injects_leaf_callers);

/* `process` is the sample's own. */
struct marked_stack stack_find(struct stack_finder *finder, const struct record *sample,
                               struct process *process);

/* Lets go of all binaries, so that they may be closed. */
void stack_finder_rest(struct stack_finder *finder);

/* Frees the finder. Call it after the last total has been added: only then is it known which chains were cut.
 */
void stack_finder_close(struct stack_finder *finder);
