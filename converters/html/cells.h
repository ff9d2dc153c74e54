/*
 * A sparse table of amounts, in the one layout that the page reads. It holds a metric's weights by thread and
 * node, and again by bucket of time.
 */
#pragma once

#include "converters/html/packed.h"

struct cell {
    uint32_t group, item; /* the key */
    uint64_t samples, weight;
};
typedef VECTOR(struct cell) cell_vector;

/* Sorts by key, and adds up the cells that share one. `places`, unless NULL, learns where each went. */
void cells_settle(cell_vector *cells, uint32_t *places);

/* The cells must be settled. */
void cells_pack(const cell_vector *cells, struct packed *packed);
