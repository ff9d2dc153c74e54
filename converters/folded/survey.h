/* A first pass over folded stacks: it finds any fault, and settles what no single line can tell. */
#pragma once

#include "base/error.h"
#include "converters/folded/line.h"
#include "findings/finding.h"

struct folded_survey {
    /* Every line has two counts. Otherwise the first of two numbers ends a name, as in "stage 2 17". */
    bool is_comparison;
    uint64_t scale; /* by which counts become weights, which are whole numbers */
};

MUST_CHECK bool folded_survey(struct lines lines, struct folded_survey *survey, struct findings *findings,
                              struct error *error);

static inline struct count count_add(struct count a, struct count b)
{
    const uint64_t fraction = a.fraction + b.fraction;
    return (struct count){weight_add(weight_add(a.whole, b.whole), fraction / COUNT_FRACTION_ONE),
                          fraction % COUNT_FRACTION_ONE};
}

/* Rounded to the nearest. The survey has seen to it that the sum of a file's counts fits. */
static inline uint64_t count_scaled(struct count count, uint64_t scale)
{
    const uint64_t step = COUNT_FRACTION_ONE / scale;
    return count.whole * scale + (count.fraction + step / 2) / step;
}
