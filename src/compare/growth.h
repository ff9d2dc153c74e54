/* Whether any function grew from a base profile to another, and which ones explain that. */
#pragma once

#include "compare/noise.h"

/* A function that explains some growth. The three names are those of its caption. */
struct growth {
    const char *function, *module, *qualifier;
    double weight; /* that it explains */
    const char *sentence;
};

/* A zeroed one is empty. */
struct growths {
    VECTOR(struct growth) culprits; /* the worst first; none if nothing grew */
    const char *path;               /* by which the first came by most of it */
    string_vector remarks;          /* what else a reader needs to judge the result */
    struct arena arena;
};

/* Growth counts if a function's self or total weight grew by more than `percent` of the whole base, and by
 * more than its margin. For a gate, a rise that only its margin excuses is remarked on. */
struct growths growths_find(const struct noise *noise, double percent, bool is_gate);
void growths_free(struct growths *growths);
