/*
 * The time between a thread's leaving its CPU and its next turn.
 *
 * A sleep becomes a sample of the off-CPU metric if the recording has samples of the switches, which say
 * where the thread stopped, and something that times it: switch records, or sched_switch on every CPU.
 */
#pragma once

#include "resolve/stacks/samples.h"

struct sleeper {
    uint32_t task; /* as in a handover */
    struct machine_thread *thread;
};

struct labels_in_state {
    label_set labels;
    uint32_t is_preempted; /* the key ends here */
    label_set with_state;
};

/* Zero but for `sampler`, it is ready. */
struct sleeps {
    struct sampler *sampler;
    bool switches_are_sampled, switches_are_timed, sleepers_were_read, has_metric;
    enum stack_source stacks;
    metric_id metric;
    uint64_t asleep_at_start;
    TABLE(struct sleeper) sleepers;
    TABLE(struct labels_in_state) labels;
};

/* The thread was sampled as it left its CPU. */
void sleeps_note_stack(struct sleeps *sleeps, const struct taken_sample *sample);

/* The thread was asleep as the recording began, with this stack. */
void sleeps_note_sleeper(struct sleeps *sleeps, struct machine_thread *thread, struct marked_stack stack);

void sleeps_apply_switch(struct sleeps *sleeps, const struct record *record);

/* For a sample of sched_switch that stands in for the switch records of both its threads. */
void sleeps_apply_handover(struct sleeps *sleeps, const struct record *record);

/* Ends the sleeps that outlast the recording, and frees the rest. */
void sleeps_finish(struct sleeps *sleeps, uint64_t end_ns);
