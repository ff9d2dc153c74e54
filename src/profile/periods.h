/* Telling periods from numbers of samples, where a format has one figure for both. */
#pragma once

#include "profile/profile.h"

/* The event of a profile that was read from folded stacks. */
#define FOLDED_EVENT "folded"

/* About what one sample weighs, if the weights of this metric look like sums of periods; else 0. */
uint64_t profile_guess_period(const struct profile *profile, metric_id metric);
