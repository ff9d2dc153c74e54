#include "views/costs/costs.h"

#include "base/pattern.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Code with no file or no module stands for itself, as "[libc.so.6]" or "[unknown]". */
static uint32_t row_of(struct costs *costs, caption_id group, caption_id frame)
{
    const struct breakdown *by = &costs->options.breakdown;
    struct row row = {group, .frame = breakdown_has_frames(by) ? frame : NO_ID};
    if (row.frame != NO_ID) {
        const struct caption *caption = &costs->tree->captions.items[frame];
        const char *module = *caption->module          ? caption->module
                             : caption->is_placeholder ? caption->function
                                                       : "[unknown]";
        AUTO_FREE char *no_file =
            by->by_file && !*caption->file ? string_format(*module == '[' ? "%s" : "[%s]", module) : NULL;
        const bool has_names = breakdown_has_names(by);
        row.text = has_names ? string_intern(&costs->strings, caption->text) : 0;
        row.module = by->by_module || has_names
                         ? string_intern(&costs->strings, has_names ? caption->module : module)
                         : 0;
        row.file = string_intern(&costs->strings, no_file       ? no_file
                                                  : by->by_file ? caption->file
                                                                : caption->qualifier);
    }
    return table_intern(&costs->rows, &row, KEY_THROUGH(struct row, file));
}

/* A group's nodes follow one another, so one memo for each caption is enough. */
static void assign_rows(struct costs *costs)
{
    const struct call_tree *tree = costs->tree;
    AUTO_FREE uint32_t *memos = memory_new(tree->captions.count, sizeof *memos); /* a row, plus one */
    for (caption_id id = 0; id < tree->captions.count && !costs->options.breakdown.thread_keys.count; id++)
        memos[id] = row_of(costs, NO_ID, id) + 1;
    costs->row_of_node[ROOT_NODE] = row_of(costs, NO_ID, NO_ID);
    caption_id group = NO_ID;
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++) {
        const caption_id caption = tree->nodes.items[id].caption;
        const bool is_group = tree->captions.items[caption].kind == FRAME_GROUP;
        group = is_group ? caption : group;
        if (!memos[caption] || costs->rows.items[memos[caption] - 1].group != group)
            memos[caption] = row_of(costs, group, is_group ? NO_ID : caption) + 1;
        costs->row_of_node[id] = memos[caption] - 1;
    }
}

static void mark_outermost(struct costs *costs)
{
    const struct call_tree *tree = costs->tree;
    const bool has_frames = breakdown_has_frames(&costs->options.breakdown);
    AUTO_FREE node_id *covered_until = memory_new(costs->rows.count, sizeof *covered_until);
    for (node_id id = 1; id < tree->nodes.count; id++) {
        const uint32_t row = costs->row_of_node[id];
        costs->takes_total[id] =
            id >= covered_until[row] && (costs->rows.items[row].frame != NO_ID || !has_frames);
        if (costs->takes_total[id])
            covered_until[row] = tree->nodes.items[id].end;
    }
}

static void mark_parents(struct costs *costs, const regex_t *parent)
{
    const struct call_tree *tree = costs->tree;
    AUTO_FREE bool *matches = memory_new(tree->captions.count, sizeof *matches);
    for (caption_id id = 0; id < tree->captions.count; id++)
        matches[id] = tree->captions.items[id].kind == FRAME_GROUP ||
                      pattern_matches(parent, tree->captions.items[id].function);
    costs->takes_total[ROOT_NODE] = true;
    for (node_id id = 1; id < tree->nodes.count; id++)
        costs->takes_total[id] = matches[tree->nodes.items[id].caption];
}

struct costs *costs_new(const struct profile *profile, const struct view *view, struct costs_options options)
{
    const struct breakdown *by = &options.breakdown;
    struct view plain = *view;
    plain.group = GROUP_NONE;
    plain.field_keys.count = 0;
    plain.group_keys = by->thread_keys;
    plain.groups_without_ids = options.base != NULL; /* they mean nothing in another run */
    plain.reverse = false;
    plain.lines |= by->by_line;
    const enum caption_identity identity =
        by->by_file || !breakdown_has_names(by) ? CAPTION_BY_TEXT_MODULE_FILE : CAPTION_BY_TEXT_AND_MODULE;
    struct costs *costs = memory_new(1, sizeof *costs);
    costs->options = options;
    costs->tree = call_tree_new(
        profile, &plain,
        (struct call_tree_options){identity, options.metrics, options.metric_count, .base = options.base});
    costs->row_of_node = memory_new(costs->tree->nodes.count, sizeof *costs->row_of_node);
    costs->takes_total = memory_new(costs->tree->nodes.count, sizeof *costs->takes_total);
    assign_rows(costs);
    if (options.parent)
        mark_parents(costs, options.parent);
    else
        mark_outermost(costs);
    return costs;
}

void costs_free(struct costs *costs)
{
    if (!costs)
        return;
    call_tree_free(costs->tree);
    table_free(&costs->rows);
    string_table_free(&costs->strings);
    free(costs->row_of_node);
    free(costs->takes_total);
    free(costs);
}

static int nearness_to_user(const struct caption *caption)
{
    return caption->is_own_code ? 2 : caption->kind == FRAME_USER && *caption->module;
}

/* Every sleep ends in the scheduler, which says nothing of whose it is. */
static void bill_sleeps(const struct call_tree *tree, struct series series, const bool *is_hidden,
                        struct cost *nodes)
{
    const bool all_are_sleeps = series.profile->metrics.items[series.metric].kind == METRIC_OFF_CPU;
    AUTO_FREE node_id *payers = memory_new(tree->nodes.count, sizeof *payers);
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++) {
        const struct caption *caption = call_tree_caption(tree, id);
        const node_id above = payers[tree->nodes.items[id].parent];
        payers[id] = is_hidden[tree->nodes.items[id].caption] ? above
                     : above != ROOT_NODE &&
                             nearness_to_user(call_tree_caption(tree, above)) > nearness_to_user(caption)
                         ? above
                         : id;
        if (payers[id] != id &&
            (all_are_sleeps || location_kind_named(caption->function) >= LOCATION_PREEMPTED)) {
            nodes[above].self = weight_add(nodes[above].self, nodes[id].self);
            nodes[id].self = 0;
        }
    }
}

static struct cost *spread_weights(const struct costs *costs, struct series series, const uint64_t *weights)
{
    const struct call_tree *tree = costs->tree;
    const bool by_parent = costs->options.parent != NULL;
    struct cost *nodes = memory_new(tree->nodes.count, sizeof *nodes);
    for (node_id id = 0; id < tree->nodes.count; id++)
        nodes[id] = (struct cost){weights[id], weights[id]};
    AUTO_FREE bool *is_hidden = call_tree_hidden_captions(tree, series);
    for (node_id id = (node_id)tree->nodes.count - 1; id > ROOT_NODE; id--) {
        struct cost *above = &nodes[tree->nodes.items[id].parent];
        if (!(by_parent && costs->takes_total[id]))
            above->total = weight_add(above->total, nodes[id].total);
        if (is_hidden[tree->nodes.items[id].caption]) {
            above->self = weight_add(above->self, nodes[id].self);
            nodes[id] = (struct cost){0};
        }
    }
    for (node_id id = 0; id < tree->nodes.count; id++)
        if (!costs->takes_total[id])
            nodes[id] = (struct cost){.self = by_parent ? 0 : nodes[id].self};
    /* What is left at the root are the stacks of which every frame is hidden. */
    nodes[ROOT_NODE].total = MAX(nodes[ROOT_NODE].total, nodes[ROOT_NODE].self);
    if (costs->options.bills_sleep_to_own_code && !by_parent && series_has_sleep(series))
        bill_sleeps(tree, series, is_hidden, nodes);
    return nodes;
}

struct cost *costs_by_node(const struct costs *costs, struct series series, enum weight_kind weight)
{
    AUTO_FREE uint64_t *weights = call_tree_self_weights(costs->tree, series, weight);
    return spread_weights(costs, series, weights);
}

struct cost *costs_by_row(const struct costs *costs, struct series series, enum weight_kind weight)
{
    AUTO_FREE uint64_t *weights = call_tree_self_weights(costs->tree, series, weight);
    return costs_of_weights(costs, series, weights);
}

struct cost *costs_of_weights(const struct costs *costs, struct series series, const uint64_t *weights)
{
    AUTO_FREE struct cost *nodes = spread_weights(costs, series, weights);
    struct cost *rows = memory_new(costs->rows.count, sizeof *rows);
    for (node_id id = 0; id < costs->tree->nodes.count; id++) {
        struct cost *row = &rows[costs->row_of_node[id]];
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

struct short_text mean_weight_text(const char *unit, double sum, uint32_t runs)
{
    const double mean = sum / runs;
    if (mean > 0 && text_equal(unit, "nanoseconds"))
        return text_duration(mean);
    struct short_text number;
    snprintf(number.text, sizeof number.text, "%.*f", mean < 100 && mean != round(mean), mean);
    return number;
}
