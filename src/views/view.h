/* How the user wants a profile shown: the choices that every format shares. */
#pragma once

#include "profile/profile.h"

enum weight_kind { WEIGHT_PERIOD, WEIGHT_SAMPLES };
enum grouping { GROUP_COMM, GROUP_PID, GROUP_TID, GROUP_NONE };

struct view {
    metric_id metric;      /* the one that a one-metric format shows, and the others open with */
    metric_id base_metric; /* its counterpart in the base profile, or NO_ID when not comparing */
    enum weight_kind weight;
    enum grouping group; /* the root frame of folded stacks and flame graphs */
    bool lines;          /* add file:line to names */
    bool annotate;       /* add _[k], _[i] and _[j] to names */
    bool reverse;        /* leaves first, the group frame last */
};

static inline uint64_t view_weight(const struct view *view, const struct total *total)
{
    return view->weight == WEIGHT_SAMPLES ? total->samples : total->weight;
}

static inline const char *view_unit(const struct view *view, const struct profile *profile, metric_id metric)
{
    return view->weight == WEIGHT_SAMPLES ? "samples"
                                          : profile_text(profile, profile->metrics.items[metric].unit);
}
