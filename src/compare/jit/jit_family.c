#include "compare/jit/jit_family.h"

#include <math.h>

/* Each family takes a walk through the tree. Only the largest suspects get one, within this many steps. */
enum { MOST_STEPS = 20000000, FEWEST_WALKS = 32 };

static bool *find_relatives(const struct call_tree *tree, caption_id function)
{
    bool *is_relative = memory_new(tree->captions.count, sizeof *is_relative);
    AUTO_FREE bool *leads_there = memory_new(tree->nodes.count, sizeof *leads_there);
    for (node_id id = (node_id)tree->nodes.count - 1; id > ROOT_NODE; id--) {
        const struct call_node *node = &tree->nodes.items[id];
        leads_there[node->parent] |= leads_there[id] || node->caption == function;
        is_relative[node->caption] |= leads_there[id];
    }
    for (node_id id = ROOT_NODE + 1, end = 0; id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        end = node->caption == function ? MAX(end, node->end) : end;
        is_relative[node->caption] |= id < end;
    }
    return is_relative;
}

/* By node: whether its stacks are in the family. NO_ID stands for all generated code. The caller frees it. */
static bool *find_stacks(const struct call_tree *tree, caption_id function)
{
    AUTO_FREE bool *is_relative = find_relatives(tree, function);
    bool *is_within = memory_new(tree->nodes.count, sizeof *is_within);
    AUTO_FREE bool *has_stranger = memory_new(tree->nodes.count, sizeof *has_stranger);
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        const bool is_generated = call_tree_caption(tree, id)->kind == FRAME_JIT;
        has_stranger[id] =
            has_stranger[node->parent] || (is_generated && function != NO_ID && !is_relative[node->caption]);
        is_within[id] = !has_stranger[id] && (is_generated || is_within[node->parent]);
    }
    return is_within;
}

struct scales {
    const struct call_tree *tree;
    uint64_t *weights[SIDES]; /* by node */
    double shared_whole;      /* of either side, if the base was scaled to the same; else 0 */
};

static double growth_of_family(const struct scales *scales, caption_id function)
{
    AUTO_FREE bool *is_within = find_stacks(scales->tree, function);
    double before = 0, after = 0;
    for (node_id id = ROOT_NODE + 1; id < scales->tree->nodes.count; id++) {
        before += is_within[id] ? (double)scales->weights[BEFORE][id] : 0;
        after += is_within[id] ? (double)scales->weights[AFTER][id] : 0;
    }
    /* Where shares are compared, real growth shrinks all else alike. Too little else cannot show by how much.
     */
    const double whole = scales->shared_whole;
    if (whole > 0)
        before *= whole - before > whole / 20 ? fmin((whole - after) / (whole - before), 1) : 0;
    return after - before;
}

static int compare_largest_first(const void *left, const void *right)
{
    const struct jit_suspect *a = left, *b = right;
    return a->growth != b->growth ? COMPARE(b->growth, a->growth) : COMPARE(a->function, b->function);
}

void jit_family_acquit(const struct call_tree *tree, const struct noise *noise, jit_suspects *suspects)
{
    if (!suspects->count)
        return;
    const struct series base = noise->sides[BEFORE].series;
    AUTO_FREE uint64_t *before = call_tree_self_weights(tree, base, noise->weight);
    AUTO_FREE uint64_t *after = call_tree_self_weights(tree, noise->sides[AFTER].series, noise->weight);
    const struct scales scales = {
        tree, {before, after}, noise->of_shares ? (double)series_whole(base, noise->weight) : 0};
    const size_t walks = MAX(MOST_STEPS / tree->nodes.count, FEWEST_WALKS);
    const double growth_of_all = suspects->count > walks ? growth_of_family(&scales, NO_ID) : 0;
    vector_sort(suspects, compare_largest_first);
    vector_retain(suspect, suspects,
                  ((size_t)(suspect - suspects->items) < walks ? growth_of_family(&scales, suspect->function)
                                                               : growth_of_all) > suspect->limit);
}
