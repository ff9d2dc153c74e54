/*
 * From what a sample holds (a call chain, branch records, a copy of the stack) to its locations.
 *
 * A builder is only caches, and is for one thread at a time. Any builder gives a sample the same stack.
 */
#pragma once

#include "resolve/machine/modules.h"

struct arch;

/* What a process and the kernel had mapped at one moment. */
struct spaces {
    struct address_space user, before_exec, kernel;
    module_id kernel_module; /* NO_MODULE if the recording has shown none yet */
};

struct stack_request {
    struct sample_record sample;
    const struct event *event;
    const struct spaces *spaces;
    const struct arch *arch; /* by its registers; NULL if it has none */
    uint64_t time_ns;
    enum cpu_mode mode;
};

struct built_stack {
    uint32_t marks;
    uint32_t chain_depth; /* as far as an unstated limit may have cut it; else 0 */
};

/* All that builders read, apart from the modules. */
struct stack_options {
    struct modules *modules;
    struct recording_info info; /* but for its events */
    const struct arch *arch;    /* as the recording names it, or NULL */
    module_id hypervisor, guest;
    bool injects_leaf_callers;
};

struct stack_builder *stack_builder_new(const struct stack_options *options);
/* Before the binaries that it has used are closed. */
void stack_builder_free(struct stack_builder *builder);

/* Appends the locations, leaf first: one at least, which is unknown for a sample that has no address at all.
 */
struct built_stack stack_build(struct stack_builder *builder, const struct stack_request *request,
                               id_vector *locations);
