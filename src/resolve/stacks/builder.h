/* From what a sample holds (a call chain, branch records, a copy of the stack) to its locations. */
#pragma once

#include "resolve/leaf/caller.h"
#include "resolve/machine/machine.h"

enum truncation {
    NOT_TRUNCATED,
    TRUNCATED_CHAIN, /* at the kernel's depth limit */
    TRUNCATED_COPY,  /* the copy of the stack ran out */
};

struct built_stack {
    const id_vector *locations; /* leaf first; valid until the next stack_build */
    enum truncation truncation;
    enum leaf_verdict leaf;
    bool was_unwound;
    bool is_broken;
    module_id broken_in; /* the last module that it is known to pass through */
};

struct stack_builder *stack_builder_new(struct machine *machine, bool inject_leaf_callers);
void stack_builder_free(struct stack_builder *builder);

/* The stack is never empty: a sample that has no address at all gets one unknown frame. */
struct built_stack stack_build(struct stack_builder *builder, struct machine_thread *thread,
                               const struct record *record);

/* That frame. */
location_id location_unknown(struct profile *profile);
