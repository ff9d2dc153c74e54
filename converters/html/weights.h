/* The weights of a call tree, split by metric and thread so that the page can choose among them. */
#pragma once

#include "converters/html/packed.h"
#include "views/call_tree.h"

/* An order of ids that follows from content. */
struct ranking {
    id_vector ids;
    uint32_t *rank_of_id; /* NO_ID for one that is left out */
};

struct weight_row {
    uint32_t metric, thread; /* ranks */
    node_id node;
    uint64_t samples, weight;
};

struct weights {
    struct ranking metrics, threads; /* only the threads that have a total */
    VECTOR(struct weight_row) rows;  /* sorted by metric, thread and node, which are a key */
};

/* The tree must include every metric. */
struct weights weights_collect(const struct call_tree *tree);
void weights_free(struct weights *weights);

void weights_pack(const struct weights *weights, struct packed *packed);
