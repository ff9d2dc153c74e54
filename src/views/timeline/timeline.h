/* Lays a profile out in time. */
#pragma once

#include "views/timeline/tracks.h"

struct timeline_options {
    enum caption_identity identity;
    /*
     * Times are shown, and not only their order. Every METRIC_INSTANT and the losses then join the view's
     * metric, and weight that has no time is left out, unless it is sleep.
     */
    bool shows_times;
    /* With the above, for a format that has only samples: untimed weight stays, and calls become spans. */
    bool all_as_spans;
};

struct timeline *timeline_new(const struct profile *profile, const struct view *view,
                              struct timeline_options options);
void timeline_free(struct timeline *timeline);

/* For one that shows times: false if it has none to show, else notes what it leaves out or makes up. */
MUST_CHECK bool timeline_review(const struct timeline *timeline, struct findings *notes);

/* The thread's name for display, which the caller frees. */
char *track_name(const struct timeline *timeline, const struct track *track);
