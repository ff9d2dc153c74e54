/*
 * How far chance alone moves a cost between the two sides of a comparison.
 *
 * A change has a margin: the larger of its sampling noise, which one run can tell, and of its spread between
 * runs, which takes several. Margins are in the weights that views show: a sum over the current profile's
 * runs.
 */
#pragma once

#include "views/costs/costs.h"

/* A total as it was before its profile was scaled. */
struct observation {
    uint32_t run;
    total_id total;
    uint64_t weight, samples;
};

struct observations {
    struct series series;
    uint32_t runs;                  /* some may have no observation */
    VECTOR(struct observation) all; /* by run */
    double weight, samples;         /* of all. No samples means that weights are exact */
};

/* A zeroed one is of no comparison. */
struct noise {
    struct observations sides[SIDES];
    enum weight_kind weight;
    bool of_shares; /* the base is scaled to the same total, so each run's speed does not count */
};

struct margin {
    double self, total;
};

/* Before the profiles are scaled. They are borrowed from then on. */
void noise_observe(struct noise *noise, const struct series sides[SIDES], const uint32_t runs[SIDES]);
void noise_free(struct noise *noise);

/* For costs that include both series. The caller frees it. */
struct margin *noise_by_row(const struct noise *noise, const struct costs *costs);
double noise_of_whole(const struct noise *noise);

/* Whether margins include the spread between runs. */
static inline bool noise_has_runs(const struct noise *noise)
{
    return noise->sides[BEFORE].runs + noise->sides[AFTER].runs > 2;
}
