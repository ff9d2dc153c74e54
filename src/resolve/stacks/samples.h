/* Adds samples to the profile: to its totals and, if times are kept, each with its time and its end. */
#pragma once

#include "resolve/machine/machine.h"
#include "resolve/stacks/builder.h"
#include "resolve/stacks/queue.h"

struct sampler {
    struct profile *profile;
    struct machine *machine;
    struct stack_queue *queue;
    bool keeps_times;
};

struct taken_sample {
    struct machine_thread *thread;
    struct built_stack stack;
    metric_id metric;
    int32_t cpu;
    uint64_t time_ns, weight;
    bool leaves_cpu; /* it is a sample of the thread's switching out, and the thread keeps its stack */
};

void sampler_add(struct sampler *sampler, const struct taken_sample *sample);

/* For an amount whose stack is known. The queue must be drained. */
void sampler_add_total(struct sampler *sampler, struct total amount, uint64_t time_ns, int32_t cpu);

/* The thread has left its CPU, which ends its latest samples. */
void sampler_stop(struct sampler *sampler, struct machine_thread *thread, uint64_t time_ns);
