/*
 * From what a sample holds (a call chain, branch records, a copy of the stack) to its locations.
 *
 * A builder is only caches. Any builder gives a sample the same stack.
 */
#pragma once

#include "resolve/machine/machine.h"

struct arch;

struct stack_request {
    const struct record *record;
    enum cpu_mode mode;      /* never unknown */
    const struct arch *arch; /* by its registers; NULL if it has none */
    const struct process *process;
    const struct address_space *kernel;
};

struct built_stack {
    uint32_t marks;
    uint32_t chain_depth; /* as far as an unstated limit may have cut it; else 0 */
};

struct stack_options {
    struct modules *modules;
    const struct recording_info *info;
    const struct arch *arch; /* as the recording names it, or NULL */
    module_id hypervisor, guest;
    bool injects_leaf_callers;
};

struct stack_builder *stack_builder_new(const struct stack_options *options);
/* Before the binaries that it has used are closed. */
void stack_builder_free(struct stack_builder *builder);

/* Sets `locations`, leaf first. There is one at least, which is unknown if the sample has no address. */
struct built_stack stack_build(struct stack_builder *builder, const struct stack_request *request,
                               id_vector *locations);

/* Says which sample with a copy of its stack comes next. */
void stack_foresee(struct stack_builder *builder, const struct record *record);
