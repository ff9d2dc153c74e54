/* Comparing a profile with the base that profile_merge_base has put in it. */
#pragma once

#include "views/view.h"

/* The counterpart of `metric` in the base, or NO_ID. */
metric_id compare_base_metric(const struct profile *profile, metric_id metric);

/* Scales each metric of the base to the total of its counterpart. */
void compare_normalize(struct profile *profile);

/*
 * The gate. Adds a warning to `failures` for each function, worst first, whose self or total weight grew by
 * more than `percent` of the base's whole weight and by more than sampling noise; past ten, one more counts
 * the rest. True if there is none. The view must have a base metric.
 */
MUST_CHECK bool compare_gate(const struct profile *profile, const struct view *view, double percent,
                             struct quality *failures);
