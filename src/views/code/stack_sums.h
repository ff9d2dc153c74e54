/* Costs by any grouping of locations, straight from a profile's stacks and without a call tree. */
#pragma once

#include "views/costs/costs.h"

/* By stack. What a lens hides has gone to its callers. The caller frees the result. */
struct cost *stacks_weigh(struct series series, enum weight_kind weight);

struct weighed_stack {
    uint64_t rank; /* in preorder */
    uint32_t size; /* of its subtree, which has the ranks that follow */
    stack_id id;
    struct cost cost;
};

typedef VECTOR(struct weighed_stack) weighed_stacks;

/* By rank, those with any cost that end at a wanted location or right below one. */
weighed_stacks stacks_select(const struct profile *profile, const struct cost *costs, const bool *is_wanted);

/*
 * The cost of each group, in which a stack counts once however often it recurses. `groups` is in step with
 * `stacks`, and NO_ID is none. The caller frees the result.
 */
struct cost *stacks_sum(const weighed_stacks *stacks, const uint32_t *groups, size_t group_count);
