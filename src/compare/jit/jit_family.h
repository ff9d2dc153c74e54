/*
 * The weight that a JIT compiler's inlining can move to or from a function.
 *
 * It inlines differently from run to run, and perf sees only the outer function. So cost wanders between a
 * function and the generated code above and below it, but stays within the stacks that have no other
 * generated code.
 */
#pragma once

#include "views/tree/call_tree.h"

/* By node: whether the stacks that end there are such. The caller frees it. */
bool *jit_family_stacks(const struct call_tree *tree, caption_id function);
