/* How the user wants a profile shown: the choices that every format shares. */
#pragma once

#include "profile/profile.h"

enum weight_kind { WEIGHT_PERIOD, WEIGHT_SAMPLES };
enum grouping { GROUP_COMM, GROUP_PID, GROUP_TID, GROUP_NONE };

struct view {
    metric_id metric; /* the one that a one-metric format shows, and the others open with */
    enum weight_kind weight;
    const char *weight_field; /* by which the metric must have been weighed; or NULL */
    enum grouping group;      /* the root frame of folded stacks and flame graphs */
    bool lines;               /* add file:line to names */
    bool annotate;            /* add _[k], _[i] and _[j] to names */
    bool reverse;             /* leaves first, the group frame last */
    /* If there are any, the group frame has a thread's values under these keys, made visible, with tabs
     * between. */
    string_vector group_keys;
    string_vector field_keys; /* a sample's labels under these keys make one frame, after the group's */
    bool groups_without_ids;  /* "process" and "thread" are then names alone */
};

/* Of a comparison: the base, and the current profile. */
enum side { BEFORE, AFTER, SIDES };

/* Narrows a series as a filter and --hide would, but without a copy, so that its call trees stay good. */
struct lens {
    const bool *keeps_total; /* NULL: all */
    string_vector hidden;    /* names of functions, whose self cost goes to their callers */
};

/* One metric of one profile. It does not exist if either is missing. */
struct series {
    const struct profile *profile;
    metric_id metric;
    const struct lens *lens; /* may be NULL */
};

static inline bool series_has_total(struct series series, total_id id)
{
    return series.profile->totals.items[id].metric == series.metric &&
           (!series.lens || !series.lens->keeps_total || series.lens->keeps_total[id]);
}

static inline bool series_exists(struct series series)
{
    return series.profile && series.metric != NO_ID;
}

/* The metric of the same name in another profile, which may be NULL. */
static inline struct series series_in(const struct profile *other, struct series series)
{
    const string_id name = series.profile->metrics.items[series.metric].name;
    return (struct series){other,
                           other ? profile_find_metric(other, profile_text(series.profile, name)) : NO_ID};
}

static inline bool series_has_sleep(struct series series)
{
    const enum metric_kind kind = series.profile->metrics.items[series.metric].kind;
    return kind == METRIC_OFF_CPU || kind == METRIC_WALL;
}

static inline uint64_t total_weight(const struct total *total, enum weight_kind weight)
{
    return weight == WEIGHT_SAMPLES ? total->samples : total->weight;
}

/* The sum over all of its stacks. */
static inline uint64_t series_whole(struct series series, enum weight_kind weight)
{
    uint64_t sum = 0;
    for (total_id id = 0; id < series.profile->totals.count; id++)
        if (series_has_total(series, id))
            sum = weight_add(sum, total_weight(&series.profile->totals.items[id], weight));
    return sum;
}

static inline const char *view_unit(const struct view *view, const struct profile *profile, metric_id metric)
{
    return view->weight == WEIGHT_SAMPLES ? "samples"
                                          : profile_text(profile, profile->metrics.items[metric].unit);
}
