#include "views/costs/line_costs.h"

#include <assert.h>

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

static void add_lines(struct line_costs *result, struct series series, enum weight_kind weight)
{
    const struct costs *functions = result->of_functions;
    struct costs *lines =
        costs_new(series.profile, &(struct view){series.metric, weight},
                  (struct costs_options){&series.metric, 1, .breakdown = {.by_line = true, .by_file = true}});
    AUTO_FREE struct cost *costs = costs_by_row(lines, series, weight);
    vector_each (row, &lines->rows) {
        if (row->frame == NO_ID)
            continue;
        const struct caption *caption = &lines->tree->captions.items[row->frame];
        const struct row key = {NO_ID, string_find(&functions->strings, caption->function),
                                string_find(&functions->strings, caption->module),
                                string_find(&functions->strings, string_text(&lines->strings, row->file))};
        const uint32_t function = table_find(&functions->rows, &key, KEY_THROUGH(struct row, file));
        assert(function < result->functions.count);
        vector_push(&result->functions.items[function].lines,
                    (struct line_cost){caption->line, costs[row - lines->rows.items]});
    }
    costs_free(lines);
}

struct line_costs line_costs_new(struct series series, enum weight_kind weight)
{
    struct costs *functions = costs_new(
        series.profile, &(struct view){series.metric, weight},
        (struct costs_options){&series.metric, 1, .breakdown = {.by_function = true, .by_file = true}});
    struct line_costs result = {.of_functions = functions};
    AUTO_FREE struct cost *costs = costs_by_row(functions, series, weight);
    vector_extend(&result.functions, functions->rows.count);
    for (size_t row = 0; row < functions->rows.count; row++)
        if (functions->rows.items[row].frame != NO_ID)
            result.functions.items[row] = (struct function_lines){
                functions->tree->captions.items[functions->rows.items[row].frame], costs[row]};
    add_lines(&result, series, weight);
    vector_retain(function, &result.functions, function->lines.count);
    vector_each (function, &result.functions)
        vector_sort(&function->lines, compare_lines);
    vector_sort(&result.functions, compare_costliest_first);
    return result;
}

void line_costs_free(struct line_costs *costs)
{
    vector_each (function, &costs->functions)
        vector_free(&function->lines);
    vector_free(&costs->functions);
    costs_free(costs->of_functions);
}
