#include "views/tree/outline.h"

#include "base/pattern.h"

static void add_member(struct outline *outline, node_id node, uint64_t *const weights[SIDES])
{
    const struct member member = {node, {weights[BEFORE] ? weights[BEFORE][node] : 0, weights[AFTER][node]}};
    if (member.weight[BEFORE] || member.weight[AFTER])
        vector_push(&outline->members, member);
}

static int compare_heavier_first(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    const int order = COMPARE(branch_weight(b), branch_weight(a));
    return order ? order : COMPARE(a->caption, b->caption);
}

/* Sorts the members from `first` on by their captions, and makes a child of those of each. */
static void add_children(struct outline *outline, branch_id parent, size_t first)
{
    const struct call_node *nodes = outline->tree->nodes.items;
    const size_t count = outline->members.count - first, first_child = outline->branches.count;
    const uint32_t depth = outline->branches.items[parent].depth + 1;
    uint32_t *child_of = outline->scratch; /* 0 between calls, which no child is */
    AUTO_FREE struct member *members = memory_new(count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        members[i] = outline->members.items[first + i];
        const caption_id caption = nodes[members[i].node].caption;
        if (!child_of[caption]) {
            child_of[caption] = (uint32_t)outline->branches.count;
            vector_push(&outline->branches, (struct branch){caption, parent, .depth = depth});
        }
        struct branch *child = &outline->branches.items[child_of[caption]];
        child->member_count++;
        for (enum side side = 0; side < SIDES; side++)
            child->total[side] = weight_add(child->total[side], members[i].weight[side]);
    }
    struct branch *branches = outline->branches.items, *above = &branches[parent];
    above->first_child = (branch_id)first_child;
    above->child_count = (uint32_t)(outline->branches.count - first_child);
    above->is_grown = true;
    memcpy(above->self, above->total, sizeof above->self);
    for (size_t id = first_child; id < outline->branches.count; id++) {
        first += branches[id].member_count;
        branches[id].first_member = (uint32_t)first;
        for (enum side side = 0; side < SIDES; side++)
            above->self[side] -= MIN(above->self[side], branches[id].total[side]);
    }
    for (size_t i = 0; i < count; i++)
        outline->members.items[--branches[child_of[nodes[members[i].node].caption]].first_member] =
            members[i];
    for (size_t id = first_child; id < outline->branches.count; id++)
        child_of[branches[id].caption] = 0;
    qsort(branches + first_child, above->child_count, sizeof *branches, compare_heavier_first);
}

/* Takes the outermost nodes below `top` whose captions are not passed over. */
static void add_nearest_below(struct outline *outline, node_id top, const bool *passes_over)
{
    const struct call_node *nodes = outline->tree->nodes.items;
    for (node_id node = top + 1; node < nodes[top].end; node++) {
        if (!passes_over[nodes[node].caption]) {
            add_member(outline, node, outline->weights);
            node = nodes[node].end - 1;
        }
    }
}

static void add_nearest_above(struct outline *outline, struct member member)
{
    const struct call_node *nodes = outline->tree->nodes.items;
    do
        member.node = nodes[member.node].parent;
    while (member.node != ROOT_NODE && outline->is_skipped[nodes[member.node].caption]);
    if (member.node != ROOT_NODE)
        vector_push(&outline->members, member);
}

static void skip_own_path(struct outline *outline, branch_id id, bool skips)
{
    for (; outline->folds_recursion && id != ROOT_BRANCH; id = outline->branches.items[id].parent)
        outline->is_skipped[outline->branches.items[id].caption] = skips;
}

struct branch *outline_grow(struct outline *outline, branch_id id)
{
    const struct branch branch = outline->branches.items[id];
    if (!branch.is_grown) {
        const size_t first = outline->members.count;
        skip_own_path(outline, id, true);
        for (uint32_t i = branch.first_member; i < branch.first_member + branch.member_count; i++) {
            if (outline->goes_up)
                add_nearest_above(outline, outline->members.items[i]);
            else
                add_nearest_below(outline, outline->members.items[i].node, outline->is_skipped);
        }
        skip_own_path(outline, id, false);
        add_children(outline, id, first);
    }
    return &outline->branches.items[id];
}

struct outline *outline_new(const struct call_tree *tree, struct series now, struct series base,
                            enum weight_kind weight, struct outline_options options)
{
    struct outline *outline = memory_new(1, sizeof *outline);
    *outline = (struct outline){
        tree,
        options.goes_up,
        options.folds_recursion,
        options.start != NULL,
        .weights = {series_exists(base) ? call_tree_self_weights(tree, base, weight) : NULL,
                    call_tree_self_weights(tree, now, weight)},
        .is_skipped = call_tree_hidden_captions(tree, now),
        .scratch = memory_new(tree->captions.count, sizeof *outline->scratch),
    };
    const bool starts_at_leaves = options.goes_up && !options.start;
    for (node_id node = ROOT_NODE + 1; starts_at_leaves && node < tree->nodes.count; node++)
        add_member(outline, node, outline->weights);

    struct branch root = {NO_ID, NO_ID};
    for (enum side side = outline->weights[BEFORE] ? BEFORE : AFTER; side < SIDES; side++) {
        call_tree_accumulate(tree, outline->weights[side]);
        root.total[side] = outline->weights[side][ROOT_NODE];
    }
    vector_push(&outline->branches, root);

    AUTO_FREE bool *passes_over = memory_new(tree->captions.count, sizeof *passes_over);
    for (caption_id id = 0; id < tree->captions.count; id++)
        passes_over[id] =
            outline->is_skipped[id] ||
            (options.start && !pattern_matches(options.start, tree->captions.items[id].function));
    if (!starts_at_leaves)
        add_nearest_below(outline, ROOT_NODE, passes_over);
    add_children(outline, ROOT_BRANCH, 0);
    return outline;
}

void outline_free(struct outline *outline)
{
    if (!outline)
        return;
    vector_free(&outline->branches);
    vector_free(&outline->members);
    free(outline->weights[BEFORE]);
    free(outline->weights[AFTER]);
    free(outline->is_skipped);
    free(outline->scratch);
    free(outline);
}

/* A parent is no lighter than its children and has a lower id, so it comes first. So does an elder sibling.
 */
static int compare_ids_heavier_first(const void *left, const void *right, void *context)
{
    const struct branch *branches = context;
    const branch_id a = *(const branch_id *)left, b = *(const branch_id *)right;
    const int order = COMPARE(branch_weight(&branches[b]), branch_weight(&branches[a]));
    return order ? order : COMPARE(a, b);
}

void outline_open_heaviest(struct outline *outline, size_t most, double least_share)
{
    const uint64_t whole = branch_weight(&outline->branches.items[ROOT_BRANCH]);
    const uint64_t least = MAX((uint64_t)(least_share * (double)whole), 1);
    AUTO_FREE id_vector heavy = {0};
    /* The bar comes down by halves, so that little is grown in vain. */
    for (uint64_t bar = MAX(whole, least) + 1; bar > least && heavy.count < most;) {
        bar = MAX(bar / 2, least);
        heavy.count = 0;
        for (branch_id id = ROOT_BRANCH + 1; id < outline->branches.count; id++) {
            if (branch_weight(&outline->branches.items[id]) >= bar) {
                outline_grow(outline, id);
                vector_push(&heavy, id);
            }
        }
    }
    vector_sort_with(&heavy, compare_ids_heavier_first, outline->branches.items);
    for (size_t i = 0; i < MIN(heavy.count, most); i++)
        outline->branches.items[outline->branches.items[heavy.items[i]].parent].open_count++;
}

id_vector outline_rows(struct outline *outline)
{
    id_vector rows = {0}, pending = {0};
    vector_push(&pending, ROOT_BRANCH);
    while (pending.count) {
        const branch_id id = pending.items[--pending.count];
        const struct branch *branch = outline_grow(outline, id);
        if (id != ROOT_BRANCH)
            vector_push(&rows, id);
        for (uint32_t child = branch->open_count; child-- > 0;)
            vector_push(&pending, branch->first_child + child);
    }
    vector_free(&pending);
    return rows;
}

struct lead {
    branch_id branch;
    uint64_t weight; /* of the matches at and beyond it */
};

/* By node. Going down, the weight of the outermost matches in its subtree; going up, whether it has any
 * above. */
static uint64_t *weigh_matches(const struct outline *outline, const bool *matches)
{
    const struct call_node *nodes = outline->tree->nodes.items;
    const size_t count = outline->tree->nodes.count;
    uint64_t *beyond = memory_new(count, sizeof *beyond);
    for (size_t step = 1; step < count; step++) {
        const size_t id = outline->goes_up ? step : count - step;
        const bool is_match = matches[nodes[id].caption] && !outline->is_skipped[nodes[id].caption];
        if (outline->goes_up) {
            beyond[id] = is_match || beyond[nodes[id].parent];
            continue;
        }
        if (is_match)
            beyond[id] =
                MAX(outline->weights[AFTER][id], outline->weights[BEFORE] ? outline->weights[BEFORE][id] : 0);
        beyond[nodes[id].parent] = weight_add(beyond[nodes[id].parent], beyond[id]);
    }
    return beyond;
}

static struct lead lead_of(const struct outline *outline, branch_id id, const uint64_t *beyond)
{
    const struct branch *branch = &outline->branches.items[id];
    struct lead lead = {id};
    for (uint32_t i = 0; i < branch->member_count; i++) {
        const struct member *member = &outline->members.items[branch->first_member + i];
        const uint64_t own = MAX(member->weight[BEFORE], member->weight[AFTER]);
        lead.weight =
            weight_add(lead.weight, outline->goes_up ? own * beyond[member->node] : beyond[member->node]);
    }
    return lead;
}

id_vector outline_find(struct outline *outline, const bool *matches, size_t most)
{
    AUTO_FREE uint64_t *beyond = weigh_matches(outline, matches);
    id_vector found = {0};
    AUTO_FREE VECTOR(struct lead) leads = {0};
    vector_push(&leads, (struct lead){ROOT_BRANCH});
    while (leads.count && found.count < most) {
        struct lead *best = leads.items;
        vector_each (lead, &leads)
            best = lead->weight > best->weight ? lead : best;
        const branch_id id = best->branch;
        *best = leads.items[--leads.count];
        if (id != ROOT_BRANCH && matches[outline->branches.items[id].caption]) {
            vector_push(&found, id);
            continue;
        }
        const struct branch branch = *outline_grow(outline, id);
        for (uint32_t i = 0; i < branch.child_count; i++) {
            const struct lead lead = lead_of(outline, branch.first_child + i, beyond);
            if (lead.weight)
                vector_push(&leads, lead);
        }
    }
    return found;
}
