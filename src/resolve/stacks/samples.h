/*
 * When threads held a CPU: each sample's time and end, and the sleeps between.
 *
 * A sleep becomes a sample of the off-CPU metric if the recording has both switch records, which time it, and
 * samples of the switches, which say where the thread stopped.
 */
#pragma once

#include "profile/selection.h"
#include "resolve/machine/machine.h"
#include "resolve/stacks/queue.h"

/* Zero but for the first three fields, it is ready. */
struct schedule {
    struct machine *machine;
    const struct selection *selection;
    struct stack_queue *queue;
    bool samples_switches;
    bool has_off_cpu_metric;
    metric_id off_cpu_metric;
};

struct scheduled_sample {
    struct machine_thread *thread;
    const id_vector *locations;
    metric_id metric;
    bool leaves_cpu; /* it is a sample of the thread's switching out */
};

/* Adds a sample to the totals, and to the profile's samples if times are kept. */
void schedule_add_sample(struct schedule *schedule, struct scheduled_sample sample,
                         const struct record *record);

void schedule_apply_switch(struct schedule *schedule, const struct record *record);

/* Drains the queue, and ends the sleeps that outlast the recording. */
void schedule_finish(struct schedule *schedule, uint64_t end_ns);
