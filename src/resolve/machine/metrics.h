/* Which metric of the profile each event of the recording feeds. */
#pragma once

#include "ingest/recording.h"
#include "profile/profile.h"

struct event_sum {
    metric_id metric; /* NO_ID for an event that only carries other records */
    uint64_t samples, period;
};

/* Zero but for the first two fields, it is ready. */
struct metrics {
    struct profile *profile;
    const struct recording_info *info;
    VECTOR(struct event_sum) events;
    uint64_t trace_pmu; /* the type of the event that records a hardware trace, or 0 */
};

/* Counts a sample, and returns its metric. Metrics follow the order of the events, not of their samples. */
metric_id metrics_count(struct metrics *metrics, const struct record *record);

/* Adds a metric that is no event's. It gets a number after its name if that is taken. */
metric_id metrics_add(struct profile *profile, const char *name, const char *unit, struct metric metric);

/* Puts the counts in the profile. */
void metrics_report(struct metrics *metrics);
void metrics_free(struct metrics *metrics);
