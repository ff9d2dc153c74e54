/* Lays a profile out in time. */
#pragma once

#include "views/timeline/tracks.h"

struct timeline_options {
    enum caption_identity identity;
    bool with_instants; /* besides the view's metric, every METRIC_INSTANT and the losses */
    bool with_untimed;  /* give spans to the weight that has no time */
};

struct timeline *timeline_new(const struct profile *profile, const struct view *view,
                              struct timeline_options options);
void timeline_free(struct timeline *timeline);

/* The thread's name for display, which the caller frees. */
char *track_name(const struct timeline *timeline, const struct track *track);
