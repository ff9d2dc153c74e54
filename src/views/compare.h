/* Which functions grew from a base profile to another. */
#pragma once

#include "views/view.h"

struct growth {
    const char *function;
    bool is_self; /* else it is the total that grew */
    uint64_t before, after;
};

/* A zeroed one is empty. */
struct growths {
    VECTOR(struct growth) all; /* the worst first */
    struct arena arena;
};

/* Those whose self or total weight grew by more than `percent` of the whole base, and by more than sampling
 * noise. */
struct growths growths_find(struct series now, struct series base, enum weight_kind weight, double percent);
void growths_free(struct growths *growths);
