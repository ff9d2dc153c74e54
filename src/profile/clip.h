/*
 * Cuts a branch trace to a time range when only its calls have times, as in an archive.
 *
 * A call that lies wholly inside or outside the range is exact. One that is open at an end of it keeps a
 * share of its own counts by its own time. Each traced total is then scaled by the share that its function
 * kept under the same callers.
 */
#pragma once

#include "profile/selection.h"

/* Totals may be left with no weight. */
void profile_clip_trace(struct profile *profile, struct time_range range);

/* For calls whose counts are already of the range: drops those that have none, and cuts the times of the
 * rest. */
void profile_trim_calls(struct profile *profile, struct time_range range);
