/* From what a sample holds (a call chain, branch records, a copy of the stack) to its locations. */
#pragma once

#include "resolve/machine/machine.h"

struct built_stack {
    const id_vector *locations; /* leaf first; valid until the next stack_build */
    uint32_t marks;
};

struct stack_builder *stack_builder_new(struct machine *machine, bool inject_leaf_callers);
void stack_builder_free(struct stack_builder *builder);

/* The stack is never empty: a sample that has no address at all gets one unknown frame. */
struct built_stack stack_build(struct stack_builder *builder, struct machine_thread *thread,
                               const struct record *record);

/* The frame of a sample that has no address. */
location_id location_unknown(struct profile *profile);
