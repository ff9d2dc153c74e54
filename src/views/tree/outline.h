/*
 * A call tree as people unfold it: from the roots or the leaves, or from some functions to their callees or
 * callers. Like frames are merged at every step, and the heaviest come first.
 *
 * A branch's children are worked out when they are first asked for, so a tree of any size opens at once.
 */
#pragma once

#include <regex.h>

#include "views/tree/call_tree.h"

typedef uint32_t branch_id;

/* Stands for the whole profile. */
enum { ROOT_BRANCH = 0 };

struct outline_options {
    bool goes_up;         /* to the callers */
    const regex_t *start; /* the outermost frames that match; NULL: the roots, or going up, the leaves */
    bool folds_recursion; /* going down, a function is left out below itself */
};

struct branch {
    caption_id caption;
    branch_id parent, first_child;
    uint32_t depth, child_count;
    uint32_t open_count; /* how many of its children are on show */
    uint64_t total[SIDES];
    uint64_t self[SIDES]; /* what its children do not have; known once it is grown */
    uint32_t first_member, member_count;
    bool is_grown;
};

/* A node of the call tree that is part of a branch. */
struct member {
    node_id node;
    uint64_t weight[SIDES];
};

struct outline {
    const struct call_tree *tree; /* borrowed; not reversed */
    bool goes_up, folds_recursion, has_start;
    VECTOR(struct branch) branches;
    VECTOR(struct member) members;
    uint64_t *weights[SIDES]; /* by node: its total */
    bool *is_skipped;         /* by caption */
    uint32_t *scratch;        /* likewise */
};

/* The base need not exist. */
struct outline *outline_new(const struct call_tree *tree, struct series now, struct series base,
                            enum weight_kind weight, struct outline_options options);
void outline_free(struct outline *outline);

/* The branch, with its children worked out. It moves when another is grown. */
struct branch *outline_grow(struct outline *outline, branch_id id);

/* Puts on show the heaviest branches: at most `most`, and none with less than that share of the whole. */
void outline_open_heaviest(struct outline *outline, size_t most, double least_share);

/* The branches on show, each before its children, and all grown. */
id_vector outline_rows(struct outline *outline);

/* The heaviest branches whose captions match, but for those beyond another. It grows what leads to them. */
id_vector outline_find(struct outline *outline, const bool *matches, size_t most);

/* What orders branches. In a comparison it is the larger side, so that what vanished has a place. */
static inline uint64_t branch_weight(const struct branch *branch)
{
    return MAX(branch->total[BEFORE], branch->total[AFTER]);
}

static inline const struct caption *branch_caption(const struct outline *outline, branch_id id)
{
    return &outline->tree->captions.items[outline->branches.items[id].caption];
}
