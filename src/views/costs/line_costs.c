#include "views/costs/line_costs.h"

#include <assert.h>

#include "base/pattern.h"

static int compare_lines(const void *a, const void *b)
{
    return COMPARE(((const struct line_cost *)a)->line, ((const struct line_cost *)b)->line);
}

static int compare_costliest_first(const void *left, const void *right)
{
    const struct function_lines *a = left, *b = right;
    int order = COMPARE(b->cost.total, a->cost.total);
    order = order ? order : strcmp(a->function.text, b->function.text);
    order = order ? order : strcmp(a->function.file, b->function.file);
    return order ? order : strcmp(a->function.module, b->function.module);
}

struct line_index line_index_new(const struct profile *profile, struct view view, metric_id metric)
{
    view = (struct view){view.metric, view.weight};
    const metric_id *metrics = metric == NO_ID ? NULL : &metric;
    struct costs *functions =
        costs_new(profile, &view,
                  (struct costs_options){metrics, 1, .breakdown = {.by_function = true, .by_file = true}});
    struct costs *lines = costs_new(
        profile, &view, (struct costs_options){metrics, 1, .breakdown = {.by_line = true, .by_file = true}});
    const struct line_index index = {functions, lines, memory_new(lines->rows.count, sizeof(uint32_t))};
    vector_each (row, &lines->rows) {
        if (row->frame == NO_ID)
            continue;
        const struct caption *caption = &lines->tree->captions.items[row->frame];
        const struct row key = {NO_ID, string_find(&functions->strings, caption->function),
                                string_find(&functions->strings, caption->module),
                                string_find(&functions->strings, string_text(&lines->strings, row->file))};
        const uint32_t function = table_find(&functions->rows, &key, KEY_THROUGH(struct row, file));
        assert(function != NO_ID);
        index.function_of_line[row - lines->rows.items] = function;
    }
    return index;
}

void line_index_free(struct line_index *index)
{
    costs_free(index->functions);
    costs_free(index->lines);
    free(index->function_of_line);
}

line_costs line_costs_new(const struct line_index *index, struct series series, enum weight_kind weight,
                          const regex_t *pattern)
{
    const struct costs *functions = index->functions, *lines = index->lines;
    AUTO_FREE struct cost *of_functions = costs_by_row(functions, series, weight);
    AUTO_FREE struct cost *of_lines = costs_by_row(lines, series, weight);
    AUTO_FREE uint32_t *places = memory_new(functions->rows.count, sizeof *places); /* plus one */
    line_costs costs = {0};
    for (size_t row = 0; row < functions->rows.count; row++) {
        const caption_id frame = functions->rows.items[row].frame;
        if (frame == NO_ID || !of_functions[row].total)
            continue;
        const struct caption *caption = &functions->tree->captions.items[frame];
        if (!pattern || pattern_matches(pattern, caption->function)) {
            vector_push(&costs, (struct function_lines){*caption, of_functions[row]});
            places[row] = (uint32_t)costs.count;
        }
    }
    for (size_t row = 0; row < lines->rows.count; row++) {
        const caption_id frame = lines->rows.items[row].frame;
        const uint32_t place = places[index->function_of_line[row]];
        if (costs.count && frame != NO_ID && place && of_lines[row].total)
            vector_push(&costs.items[place - 1].lines,
                        (struct line_cost){lines->tree->captions.items[frame].line, of_lines[row]});
    }
    vector_each (function, &costs)
        vector_sort(&function->lines, compare_lines);
    vector_sort(&costs, compare_costliest_first);
    return costs;
}

void line_costs_free(line_costs *costs)
{
    vector_each (function, costs)
        vector_free(&function->lines);
    vector_free(costs);
}
