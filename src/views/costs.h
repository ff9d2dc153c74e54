/*
 * Self and total cost by function.
 *
 * A stack's weight is the self cost of its innermost frame, and counts once in the total of every function
 * on it, however often that function recurs.
 */
#pragma once

#include <regex.h>

#include "base/text.h"
#include "views/call_tree.h"

struct cost {
    uint64_t self, total;
};

/* A function's row is its caption's id. One more row, the last, takes the stacks that have no `parent`. */
struct costs {
    struct call_tree *tree; /* with no group frames, and never reversed */
    size_t row_count;
    bool by_parent;
    bool *takes_total; /* by node: it is its function's outermost frame, or it matches `parent` */
};

/* With a `parent`, a stack counts only for its innermost frame that matches. Of the options, the metrics and
 * the base count. */
struct costs *costs_new(const struct profile *profile, const struct view *view,
                        struct call_tree_options options, const regex_t *parent);
void costs_free(struct costs *costs);

/* What each node adds to its row, and the sum for each row. The caller frees the result. */
struct cost *costs_by_node(const struct costs *costs, struct series series, enum weight_kind weight);
struct cost *costs_by_row(const struct costs *costs, struct series series, enum weight_kind weight);

static inline uint32_t costs_row_of(const struct costs *costs, node_id node)
{
    return node == ROOT_NODE ? (uint32_t)costs->row_count - 1 : costs->tree->nodes.items[node].caption;
}

/* Such as "1.50 ms" for nanoseconds; any other unit gives the bare number. */
struct short_text weight_text(const char *unit, uint64_t weight);
