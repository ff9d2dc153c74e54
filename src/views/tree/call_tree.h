/*
 * The stacks of a profile, or of the two that are compared, as a tree of named frames. This is the one place
 * where inline chains, the group frame, --reverse, --lines and --annotate take effect.
 *
 * Ids here follow from content alone, never from the order in which the profile was filled, so writers may
 * print them and break ties by them. Captions are sorted by text, module, file and kind. Nodes are in
 * preorder, with siblings in caption order: a parent's id is below its children's, and a subtree is a range
 * of ids.
 */
#pragma once

#include "views/tree/captions.h"

typedef uint32_t node_id;

/* Stands for the whole profile: it has depth 0, NO_ID as parent and caption, and no weight of its own. */
enum { ROOT_NODE = 0 };

struct call_node {
    node_id parent;
    caption_id caption;
    uint32_t depth;
    node_id end; /* one past its last descendant */
};

struct call_tree_options {
    enum caption_identity identity;
    const metric_id *metrics; /* whose totals to include; NO_ID entries are ignored. NULL: all */
    size_t metric_count;
    bool with_calls;            /* include the stacks of the profile's `calls` */
    const struct profile *base; /* include its totals of the metrics of the same names; or NULL */
    caption_spelling *respell;
    const uint32_t *tags; /* for the locations of the profile, as in captioner_turn_to */
};

struct call_tree {
    const struct profile *profile, *base; /* borrowed; the latter may be NULL */
    struct view view;
    struct captions captions;
    VECTOR(struct call_node) nodes;
    uint32_t max_depth;
    /* Where each stack ends, which is never the root: an empty stack is one frame, "[unknown]". */
    node_id *node_of_total; /* NO_ID for a total whose metric was left out */
    node_id *node_of_base_total;
    node_id *node_of_call; /* only `with_calls` */
};

/* Heeds the view's group, reverse, lines and annotate. A thread with no name and no id has no group frame. */
struct call_tree *call_tree_new(const struct profile *profile, const struct view *view,
                                struct call_tree_options options);
void call_tree_free(struct call_tree *tree);

/* By caption: whether the series' lens hides it. The caller frees the result. */
bool *call_tree_hidden_captions(const struct call_tree *tree, struct series series);

/* The weight of the stacks that end at each node. The caller frees it. */
uint64_t *call_tree_self_weights(const struct call_tree *tree, struct series series, enum weight_kind weight);

/* Turns self weights into totals, by adding each node's to its ancestors'. */
void call_tree_accumulate(const struct call_tree *tree, uint64_t *weights);

/* For either of its profiles, by total. */
static inline const node_id *call_tree_ends(const struct call_tree *tree, const struct profile *profile)
{
    return profile == tree->profile ? tree->node_of_total : tree->node_of_base_total;
}

static inline const struct caption *call_tree_caption(const struct call_tree *tree, node_id node)
{
    return &tree->captions.items[tree->nodes.items[node].caption];
}

#define call_tree_each_child(child, tree, node)                                                              \
    for (node_id child = (node) + 1; (child) < (tree)->nodes.items[node].end;                                \
         (child) = (tree)->nodes.items[child].end)
