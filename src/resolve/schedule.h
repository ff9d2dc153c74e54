/*
 * When threads held a CPU: each sample's time and end, and the sleeps between.
 *
 * A sleep becomes a sample of the off-CPU metric if the recording has both switch records, which time it, and
 * samples of the switches, which say where the thread stopped.
 */
#pragma once

#include "profile/selection.h"
#include "resolve/machine.h"

/* Zero but for the first two fields, it is ready. */
struct schedule {
    struct machine *machine;
    const struct selection *selection;
    struct total pending; /* the last sample, added only with the next so that its cache miss costs no wait */
    bool samples_switches;
    bool has_off_cpu_metric;
    metric_id off_cpu_metric;
};

/* Adds a sample to the totals, and to the profile's samples if times are kept. */
void schedule_add_sample(struct schedule *schedule, struct machine_thread *thread, struct total amount,
                         const struct record *record);

/* The thread was sampled as it left its CPU. */
void schedule_note_switch_sample(struct schedule *schedule, struct machine_thread *thread, stack_id stack,
                                 uint64_t time_ns);

void schedule_apply_switch(struct schedule *schedule, const struct record *record);

/* Adds what is pending, and ends the sleeps that outlast the recording. */
void schedule_finish(struct schedule *schedule, uint64_t end_ns);
