/* The weights of a call tree, split by metric and thread so that the page can choose among them. */
#pragma once

#include "converters/html/packed.h"
#include "views/call_tree.h"

struct weight_row {
    uint32_t metric, thread; /* places in those lists */
    node_id node;
    uint64_t samples, weight;
};

/* A thread as the page knows it. Its strings are a profile's. */
struct named_thread {
    const char *comm, *process_name;
    int32_t pid, tid;
};

/* All orders follow from content. */
struct weights {
    VECTOR(struct series) metrics;       /* by name; one of the base follows its namesake */
    VECTOR(struct named_thread) threads; /* those that have a total */
    VECTOR(struct weight_row) rows;      /* sorted by metric, thread and node, which are a key */
};

/* The tree must include every metric. */
struct weights weights_collect(const struct call_tree *tree);
void weights_free(struct weights *weights);

/* The place of a metric in the list, or -1. */
int weights_metric_place(const struct weights *weights, struct series series);

void weights_pack(const struct weights *weights, struct packed *packed);
