/*
 * The counts of a trace, by thread, stack and block.
 *
 * Only at the end is each block spread over its instructions, so the work per branch is one addition, and yet
 * every instruction goes to its own line and inline frames.
 */
#pragma once

#include "resolve/machine/modules.h"
#include "trace/block.h"

struct tally {
    struct block *block;
    thread_id thread;
    stack_id callers;
    uint32_t instruction_count; /* fewer than the block's if it was interrupted; the key ends here */
    uint64_t runs, cycles, branches, calls;
};

/* A zeroed one is empty. */
struct tallies {
    TABLE(struct tally) all;
};

/* Valid until the next call. */
static inline struct tally *tallies_find(struct tallies *tallies, struct block *block, thread_id thread,
                                         stack_id callers, uint32_t instruction_count)
{
    if (block->last_tally != NO_ID) {
        struct tally *last = &tallies->all.items[block->last_tally];
        if (last->callers == callers && last->thread == thread &&
            last->instruction_count == instruction_count)
            return last;
    }
    const struct tally key = {block, thread, callers, instruction_count};
    block->last_tally = table_intern(&tallies->all, &key, KEY_THROUGH(struct tally, instruction_count));
    return &tallies->all.items[block->last_tally];
}

/* Adds the metrics and their totals to the profile. False, having added nothing, if no instruction ran. */
bool tallies_publish(const struct tallies *tallies, struct modules *modules, bool has_cycles);
void tallies_free(struct tallies *tallies);
