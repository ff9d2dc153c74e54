/* The cost of each source line of each function. A line's total has all that it calls, inlined or not. */
#pragma once

#include "views/costs/costs.h"

struct line_cost {
    uint32_t line; /* 0: unknown */
    struct cost cost;
};

/* One whose lines lie in several files is several. */
struct function_lines {
    struct caption function;
    struct cost cost;
    VECTOR(struct line_cost) lines; /* ascending, and never empty */
};

/* The functions and lines of a profile, which are slow to find and quick to weigh. */
struct line_index {
    struct costs *functions, *lines;
    uint32_t *function_of_line; /* from row to row */
};

/* NO_ID stands for every metric. */
struct line_index line_index_new(const struct profile *profile, struct view view, metric_id metric);
void line_index_free(struct line_index *index);

/* The costliest function first. Strings are the index's. */
typedef VECTOR(struct function_lines) line_costs;

/* Of the functions that match and have any cost. NULL matches all. */
line_costs line_costs_new(const struct line_index *index, struct series series, enum weight_kind weight,
                          const regex_t *pattern);
void line_costs_free(line_costs *costs);
