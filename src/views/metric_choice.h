/* Which metric the user means. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/*
 * An exact name, the profile's or perf's, else a base name that only one metric has: "cycles" finds
 * "cycles:u". NULL chooses the first metric with samples. The error lists the metrics.
 */
MUST_CHECK bool metric_choose(const struct profile *profile, const char *wanted, metric_id *metric,
                              struct error *error);

/* The names of the metrics with samples but for `except`, with commas between; NULL if none. The caller frees
 * it. */
char *metric_list(const struct profile *profile, metric_id except);
