/* How much of a profile's weight has names, overall and by module. */
#pragma once

#include "views/view.h"

struct module_coverage {
    module_id module;
    uint64_t samples, weight; /* whose leaf is in the module */
    uint64_t named;           /* the part of that weight whose leaf has a name */
    uint64_t obscured;        /* the weight of stacks whose innermost unnamed frame is the module's */
};

struct coverage {
    uint64_t samples, weight, named;
    VECTOR(struct module_coverage) modules; /* those that have or obscure any weight, heaviest first */
};

/* Of the view's metric. */
struct coverage coverage_measure(const struct profile *profile, const struct view *view);
void coverage_free(struct coverage *coverage);

/* The share of the weight whose leaf has a name. */
double coverage_percent(const struct coverage *coverage);
