/*
 * When each total gained its weight, to within one of a few hundred buckets of time.
 *
 * Buckets double in length whenever a later time would not fit, so memory follows the number of distinct
 * stacks and not of samples. Their length and content depend on the times alone, not on the order of adding.
 */
#pragma once

#include "profile/profile.h"

enum { ACTIVITY_MOST_BUCKETS = 512 };

/* One of ... 1.25, 2.5, 5, 10, 20, 40 ... milliseconds, so that every edge is a short decimal. */
static inline uint64_t activity_bucket_ns(const struct activity *activity)
{
    return UINT64_C(78125) << activity->doublings;
}

/* Times count from the first bucket. A sleep lasts for its weight, and is shared out among its buckets. */
void activity_add_moment(struct activity *activity, total_id total, uint64_t elapsed_ns, uint64_t weight);
void activity_add_sleep(struct activity *activity, total_id total, uint64_t elapsed_ns, uint64_t weight);

/*
 * Adds the ticks of `from`, which may be `activity` itself. `totals` gives each of its totals a new id, or
 * NO_ID to leave it out.
 */
void activity_add_all(struct activity *activity, const struct activity *from, const total_id *totals);

/* One more than the last bucket in use. */
uint32_t activity_bucket_count(const struct activity *activity);
