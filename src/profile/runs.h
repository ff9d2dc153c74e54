/*
 * The runs of one command that a profile holds.
 *
 * Each sample of such a profile has the number of its run, from 1, in a label. It is a number and not text,
 * so it stays apart from a user's own label of that name. The profile says how many runs there are, since a
 * run may have no sample.
 */
#pragma once

#include "profile/profile.h"

#define RUN_LABEL "run"

/* Of one profile. A comparison walks the call tree once for each. */
enum { MOST_RUNS = 1000 };

bool label_is_run(const struct profile *profile, const struct label *label);

/* 0 if it has none. */
uint32_t total_run(const struct profile *profile, const struct total *total);

/* One at least. */
uint32_t profile_runs(const struct profile *profile);

/* The highest number that one of its runs has, which is more than their count if some were left out. */
uint32_t profile_last_run(const struct profile *profile);

/* After samples were chosen by their runs. */
void profile_recount_runs(struct profile *profile);
