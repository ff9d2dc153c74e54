#include "profile/periods.h"

/* In hertz. The periods of higher rates are round numbers that could as well be counts. */
enum { LOWEST_RATE = 10, USUAL_RATE = 1000, HIGHEST_RATE = 5000 };

/* Where so many stacks nearly all weigh so much, their weights are no numbers of samples. */
enum { MANY_STACKS = 20, SHORTEST_PERIOD = 10000 };

/* The greatest. Zero leaves the other as it is. */
static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The nanoseconds between samples at some likely rate, of which this is a multiple; or 0. */
static uint64_t clock_period_dividing(uint64_t weight)
{
    /* Down from the usual rate, and then up from it. */
    for (unsigned step = 0; weight && step <= HIGHEST_RATE - LOWEST_RATE; step++) {
        const unsigned rate = step <= USUAL_RATE - LOWEST_RATE ? USUAL_RATE - step : step + LOWEST_RATE;
        if (weight % (1000000000 / rate) == 0)
            return 1000000000 / rate;
    }
    return 0;
}

/* At a fixed rate all weights are multiples of one period. At a varying one, the rare stacks have one each.
 */
uint64_t profile_guess_period(const struct profile *profile, metric_id metric)
{
    AUTO_FREE u64_vector weights = {0};
    uint64_t divisor = 0;
    size_t light = 0;
    vector_each (total, &profile->totals) {
        if (total->metric != metric)
            continue;
        divisor = common_divisor(divisor, total->weight);
        if (total->weight < SHORTEST_PERIOD)
            light++;
        else
            vector_push(&weights, total->weight);
    }
    const size_t count = light + weights.count;
    uint64_t period = clock_period_dividing(divisor);
    if (count >= MANY_STACKS && light <= count / 4) {
        vector_sort(&weights, compare_leading_u64);
        period = period ? divisor : weights.items[count / 4 - light];
    }
    return period;
}
