/*
 * Tells growth in generated code from cost that a JIT compiler's inlining has moved.
 *
 * It inlines differently from run to run, and perf sees only the outer function. So cost wanders between a
 * function and the generated code above and below it, but stays within the stacks that have no other
 * generated code. Those stacks are the function's family.
 */
#pragma once

#include "compare/noise.h"

struct jit_suspect {
    caption_id function;
    double growth, limit; /* its own, and what its family's must pass as well */
};
typedef VECTOR(struct jit_suspect) jit_suspects;

/* Removes those whose family has not grown. */
void jit_family_acquit(const struct call_tree *tree, const struct noise *noise, jit_suspects *suspects);
