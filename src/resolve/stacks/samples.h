/* Adds samples to the profile: to its totals and, if times are kept, each with its time and its end. */
#pragma once

#include "profile/selection.h"
#include "resolve/stacks/queue.h"

struct sampler {
    struct profile *profile;
    struct machine *machine;
    struct stack_queue *queue;
    struct selection *selection;
};

struct taken_sample {
    struct machine_thread *thread;
    thread_id shown_as;
    const struct record *record; /* NULL for a sleep between switches */
    struct queued_sample queued; /* says where its stack comes from, and has its marks */
    metric_id metric;
    int32_t cpu;
    uint64_t time_ns, weight;
};

/* For one that the selection has kept. */
void sampler_add(struct sampler *sampler, struct taken_sample *sample);

/* The thread has left its CPU, which ends its latest samples. */
void sampler_stop(struct sampler *sampler, struct machine_thread *thread, uint64_t time_ns);
