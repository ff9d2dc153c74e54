/*
 * The profile's stack for each sample.
 *
 * Most call chains repeat an earlier one, so a repeat is noticed by its bytes before anything else is done.
 * Only the rest are built and interned.
 */
#pragma once

#include "resolve/stacks/samples.h"

struct stack_finder *stack_finder_new(struct machine *machine, bool injects_leaf_callers);

/* Gives a stack to each that has none. They are of one run, and the result does not depend on its length. */
void stacks_find(struct stack_finder *finder, struct taken_sample *samples, size_t count);

/* Lets go of all binaries, so that they may be closed. */
void stack_finder_rest(struct stack_finder *finder);

/* Frees the finder. Call it after the last total has been added: only then is it known which chains were cut.
 */
void stack_finder_close(struct stack_finder *finder);
