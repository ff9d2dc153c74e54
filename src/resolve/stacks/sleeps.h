/*
 * The time between a thread's leaving its CPU and its next turn.
 *
 * A sleep becomes a sample of the off-CPU metric if the recording has both switch records, which time it, and
 * samples of the switches, which say where the thread stopped.
 */
#pragma once

#include "profile/selection.h"
#include "resolve/stacks/samples.h"

/* Zero but for the first two fields, it is ready. */
struct sleeps {
    struct sampler *sampler;
    const struct selection *selection;
    bool switches_are_sampled; /* for the user to set */
    bool has_metric;
    metric_id metric;
};

void sleeps_apply_switch(struct sleeps *sleeps, const struct record *record);

/* Ends the sleeps that outlast the recording. */
void sleeps_finish(struct sleeps *sleeps, uint64_t end_ns);
