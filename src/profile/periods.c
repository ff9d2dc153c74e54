#include "profile/periods.h"

/* In hertz. The periods of higher rates are round numbers that could as well be counts. */
enum { LOWEST_RATE = 10, USUAL_RATE = 1000, HIGHEST_RATE = 5000 };

uint64_t clock_period_dividing(uint64_t weight)
{
    /* Down from the usual rate, and then up from it. */
    for (unsigned step = 0; weight && step <= HIGHEST_RATE - LOWEST_RATE; step++) {
        const unsigned rate = step <= USUAL_RATE - LOWEST_RATE ? USUAL_RATE - step : step + LOWEST_RATE;
        if (weight % (1000000000 / rate) == 0)
            return 1000000000 / rate;
    }
    return 0;
}
