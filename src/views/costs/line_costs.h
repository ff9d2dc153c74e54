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

struct line_costs {
    VECTOR(struct function_lines) functions; /* the costliest first */
    struct costs *of_functions;              /* owns their strings */
};

struct line_costs line_costs_new(struct series series, enum weight_kind weight);
void line_costs_free(struct line_costs *costs);
