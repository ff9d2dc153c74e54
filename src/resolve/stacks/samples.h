/* Adds samples to the profile: to its totals and, if times are kept, each with its time and its end. */
#pragma once

#include "profile/selection.h"
#include "resolve/machine/machine.h"

struct sampler {
    struct profile *profile;
    struct machine *machine;
    struct selection *selection;
    /* Without times, nothing here needs the totals, so another thread adds the amounts up a batch at a time.
     */
    VECTOR(struct total) waiting, handed_over;
    struct task adding;
};

struct taken_sample {
    struct machine_thread *thread;
    thread_id shown_as;
    label_set labels;
    struct marked_stack stack;
    metric_id metric;
    int32_t cpu;
    uint64_t time_ns, weight;
    const struct record *record; /* NULL for a sleep */
    bool leaves_cpu;
};

/* For one that the selection has kept. */
void sampler_add(struct sampler *sampler, const struct taken_sample *sample);

/* After the last sample. The profile's totals are off limits until then. */
void sampler_finish(struct sampler *sampler);

/* The thread has left its CPU, which ends its latest samples. */
void sampler_stop(struct sampler *sampler, struct machine_thread *thread, uint64_t time_ns);
