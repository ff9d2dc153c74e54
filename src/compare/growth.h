/* Whether any function grew from a base profile to another, and which ones explain that. */
#pragma once

#include "views/view.h"

/* A zeroed one is empty, and so is one that found no growth. */
struct growths {
    string_vector sentences; /* one for each function that explains some growth, the worst first */
    const char *path;        /* by which the first came by most of it */
    struct arena arena;
};

/* Growth counts if a function's self or total weight grew by more than `percent` of the whole base, and by
 * more than sampling noise. */
struct growths growths_find(struct series now, struct series base, enum weight_kind weight, double percent);
void growths_free(struct growths *growths);
