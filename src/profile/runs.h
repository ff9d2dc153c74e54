/*
 * The runs of one command that a profile holds.
 *
 * Each sample of such a profile has the number of its run, from 1, in a label. It is a number and not text,
 * so a user's own label of that name makes no runs.
 */
#pragma once

#include "profile/profile.h"

#define RUN_LABEL "run"

bool label_is_run(const struct profile *profile, const struct label *label);

/* 0 if it has none. */
uint32_t total_run(const struct profile *profile, const struct total *total);

struct run_span {
    uint32_t count, last; /* how many numbers there are, and the highest */
};

/* A profile in which some sample has no run is one run. */
struct run_span profile_runs(const struct profile *profile);
