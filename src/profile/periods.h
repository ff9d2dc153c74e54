/* Telling periods from numbers of samples, where a format has one figure for both. */
#pragma once

#include <stdint.h>

/* The event of a profile that was read from folded stacks. */
#define FOLDED_EVENT "folded"

/* The greatest. Zero leaves the other as it is. */
static inline uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The nanoseconds between samples at some likely rate, of which this is a multiple; or 0. */
uint64_t clock_period_dividing(uint64_t weight);
