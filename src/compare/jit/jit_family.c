#include "compare/jit/jit_family.h"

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

bool *jit_family_stacks(const struct call_tree *tree, caption_id function)
{
    AUTO_FREE bool *is_relative = find_relatives(tree, function);
    bool *is_within = memory_new(tree->nodes.count, sizeof *is_within);
    AUTO_FREE bool *has_stranger = memory_new(tree->nodes.count, sizeof *has_stranger);
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        const bool is_generated = call_tree_caption(tree, id)->kind == FRAME_JIT;
        has_stranger[id] = has_stranger[node->parent] || (is_generated && !is_relative[node->caption]);
        is_within[id] = !has_stranger[id] && (is_generated || is_within[node->parent]);
    }
    return is_within;
}
