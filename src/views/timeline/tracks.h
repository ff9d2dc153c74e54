/*
 * A profile laid out in time: one track for each thread, on which each sample covers a span.
 *
 * Times are integer nanoseconds from the first thing recorded. As in a call tree, every order here follows
 * from content and none from ids, so that a recording and its archive give the same timeline.
 */
#pragma once

#include "views/tree/call_tree.h"

/* The time for which a thread is taken to have had one stack. An instant has no length. */
struct span {
    uint64_t start_ns, end_ns;
    uint64_t weight; /* as the view weighs */
    node_id node;
    uint32_t samples; /* 0 for weight that has no time: it follows the rest, and is as long as it is heavy */
};

typedef VECTOR(struct span) span_vector;

/* One frame for as long as it stays on the stack. Never empty, and wholly inside its parent. */
struct slice {
    uint64_t start_ns, end_ns;
    node_id node;
    uint32_t depth;          /* how many slices lie around it */
    const struct call *call; /* NULL if it comes from samples */
};

/* One thread under all of its names, in one metric. */
struct track {
    int32_t pid, tid;
    uint32_t pid_reuse;
    int32_t cpu;                /* tells apart the idle tasks, which share a tid; otherwise -1 */
    metric_id metric;           /* the key ends here */
    thread_id thread;           /* under its busiest name */
    uint64_t weight;            /* of its spans or calls */
    span_vector spans;          /* in order, never overlapping */
    VECTOR(struct slice) calls; /* in the order of entry */
};

struct timeline {
    struct call_tree *tree;      /* with no group frames */
    TABLE(struct track) tracks;  /* by process, tid and cpu; the view's metric comes first */
    VECTOR(struct loss) losses;  /* in order */
    uint64_t origin_ns;          /* on the recording's clock */
    uint64_t end_ns;             /* of the last span or call */
    uint64_t unit_ns;            /* the length of one unit of the view's weights; 0 if they are not times */
    uint64_t untimed_weight;     /* of the view's metric */
    uint64_t displaced_sleep_ns; /* overlapped another sleep of its thread, and was put after it */
    bool has_times;              /* some of the view's metric has a time */
    bool has_calls;              /* the view's metric is traced: the calls show it, and not the spans */
    bool all_as_spans;           /* the spans have all of its weight, even so */
};
