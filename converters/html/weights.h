/* The weights of a call tree, split by metric, thread and time so that the page can choose among them. */
#pragma once

#include "converters/html/cells.h"
#include "views/tree/call_tree.h"

struct metric_weights {
    struct series series;
    cell_vector rows;  /* by place in the list of threads, and node */
    cell_vector ticks; /* by bucket, and place in `rows`; empty without times */
};

/* A thread as the page knows it: under one name and one set of labels. */
struct named_thread {
    const struct profile *profile; /* which has its strings and labels */
    const char *comm, *process_name;
    int32_t pid, tid;
    label_set labels;
};

/* All orders follow from content. */
struct weights {
    VECTOR(struct metric_weights) metrics; /* by name; one of the base follows its namesake */
    VECTOR(struct named_thread) threads;   /* those that have a total */
    uint64_t bucket_ns;                    /* longer than the profile's if that had too many ticks */
};

/* The tree must include every metric. */
struct weights weights_collect(const struct call_tree *tree);
void weights_free(struct weights *weights);

/* The place of a metric in the list, or -1. */
int weights_metric_place(const struct weights *weights, struct series series);

void weights_pack(const struct weights *weights, struct packed *packed);
