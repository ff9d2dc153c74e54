#include "views/costs.h"

#include <inttypes.h>
#include <stdio.h>

static void mark_outermost(struct costs *costs)
{
    const struct call_tree *tree = costs->tree;
    AUTO_FREE node_id *covered_until = memory_new(tree->captions.count, sizeof *covered_until);
    for (node_id id = 1; id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        costs->takes_total[id] = id >= covered_until[node->caption];
        if (costs->takes_total[id])
            covered_until[node->caption] = node->end;
    }
}

static void mark_parents(struct costs *costs, const regex_t *parent)
{
    const struct call_tree *tree = costs->tree;
    AUTO_FREE bool *matches = memory_new(tree->captions.count, sizeof *matches);
    for (caption_id caption = 0; caption < tree->captions.count; caption++)
        matches[caption] = regexec(parent, tree->captions.items[caption].function, 0, NULL, 0) == 0;
    costs->takes_total[ROOT_NODE] = true;
    for (node_id id = 1; id < tree->nodes.count; id++)
        costs->takes_total[id] = matches[tree->nodes.items[id].caption];
}

struct costs *costs_new(const struct profile *profile, const struct view *view,
                        struct call_tree_options options, const regex_t *parent)
{
    struct view plain = *view;
    plain.group = GROUP_NONE;
    plain.reverse = false;
    /* Or else a new version number in a library's name would make all of its functions new. */
    options.identity = options.base ? CAPTION_BY_TEXT : CAPTION_BY_TEXT_AND_MODULE;

    struct costs *costs = memory_new(1, sizeof *costs);
    costs->tree = call_tree_new(profile, &plain, options);
    costs->row_count = costs->tree->captions.count + 1;
    costs->by_parent = parent != NULL;
    costs->takes_total = memory_new(costs->tree->nodes.count, sizeof *costs->takes_total);
    if (parent)
        mark_parents(costs, parent);
    else
        mark_outermost(costs);
    return costs;
}

void costs_free(struct costs *costs)
{
    if (!costs)
        return;
    call_tree_free(costs->tree);
    free(costs->takes_total);
    free(costs);
}

struct cost *costs_by_node(const struct costs *costs, struct series series, enum weight_kind weight)
{
    const struct call_tree *tree = costs->tree;
    struct cost *nodes = memory_new(tree->nodes.count, sizeof *nodes);
    AUTO_FREE uint64_t *weights = call_tree_self_weights(tree, series, weight);
    for (node_id id = 0; id < tree->nodes.count; id++)
        nodes[id] = (struct cost){weights[id], weights[id]};
    for (node_id id = (node_id)tree->nodes.count - 1; id > ROOT_NODE; id--) {
        struct cost *above = &nodes[tree->nodes.items[id].parent];
        if (!(costs->by_parent && costs->takes_total[id]))
            above->total = weight_add(above->total, nodes[id].total);
    }
    for (node_id id = 0; id < tree->nodes.count; id++)
        if (!costs->takes_total[id])
            nodes[id] = (struct cost){.self = costs->by_parent ? 0 : nodes[id].self};
    return nodes;
}

struct cost *costs_by_row(const struct costs *costs, struct series series, enum weight_kind weight)
{
    AUTO_FREE struct cost *nodes = costs_by_node(costs, series, weight);
    struct cost *rows = memory_new(costs->row_count, sizeof *rows);
    for (node_id id = 0; id < costs->tree->nodes.count; id++) {
        struct cost *row = &rows[costs_row_of(costs, id)];
        *row = (struct cost){weight_add(row->self, nodes[id].self), weight_add(row->total, nodes[id].total)};
    }
    return rows;
}

struct short_text weight_text(const char *unit, uint64_t weight)
{
    if (weight && text_equal(unit, "nanoseconds"))
        return text_duration((double)weight);
    struct short_text number;
    snprintf(number.text, sizeof number.text, "%" PRIu64, weight);
    return number;
}
