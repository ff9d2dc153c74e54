/* What is known of a comparison beyond its two profiles, and the verdict on it. */
#pragma once

#include "compare/growth.h"

/* A zeroed one is of a profile without a base. */
struct comparison {
    struct {
        const char *name; /* of its file, without folders; NULL if it has no one file */
        double scale;     /* what --normalize multiplied the view's metric by; 0: it was not scaled */
    } base;
    struct findings differences; /* in how they were recorded */
    struct noise noise;
    bool has_gate;
    double percent; /* of the base, from which growth counts */
    struct growths growths;
};

/* Why the gate cannot pass whatever grew, such as "the base is cut short or damaged"; or NULL. */
const char *comparison_flaw(const struct comparison *comparison, struct arena *arena);

/* One sentence, without its full stop. */
const char *comparison_verdict(const struct comparison *comparison, struct arena *arena);

/* Appends a sentence for each culprit, the path of the first, and the remarks. */
void comparison_grounds(const struct comparison *comparison, string_vector *sentences, struct arena *arena);

void comparison_free(struct comparison *comparison);
