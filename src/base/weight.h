/* Sums that stop at INT64_MAX, the most that pprof can hold. */
#pragma once

#include <stdint.h>

static inline uint64_t weight_add(uint64_t a, uint64_t b)
{
    return (a | b | (a + b)) > INT64_MAX ? INT64_MAX : a + b;
}

static inline uint64_t weight_times(uint64_t weight, uint64_t factor)
{
    return factor && weight > INT64_MAX / factor ? INT64_MAX : weight * factor;
}
