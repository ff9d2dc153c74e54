#include "resolve/stacks/samples.h"

void sampler_add_total(struct sampler *sampler, struct total amount, uint64_t time_ns, int32_t cpu)
{
    const total_id total = profile_add(sampler->profile, amount);
    if (sampler->keeps_times && time_ns)
        vector_push(&sampler->profile->samples,
                    (struct sample){time_ns, 0, weight_add(0, amount.weight), total, cpu});
}

static void open_newest_sample(const struct profile *profile, struct machine_thread *thread, metric_id metric)
{
    const uint32_t newest = (uint32_t)profile->samples.count - 1;
    vector_each (open, &thread->open_samples) {
        if (profile->totals.items[profile->samples.items[*open].total].metric == metric) {
            *open = newest;
            return;
        }
    }
    vector_push(&thread->open_samples, newest);
}

void sampler_stop(struct sampler *sampler, struct machine_thread *thread, uint64_t time_ns)
{
    vector_each (open, &thread->open_samples) {
        struct sample *sample = &sampler->profile->samples.items[*open];
        sample->stop_ns = thread_is_real(thread) && time_ns ? MAX(time_ns, sample->time_ns + 1) : 0;
    }
    thread->open_samples.count = 0;
}

void sampler_add(struct sampler *sampler, const struct taken_sample *sample)
{
    struct machine_thread *thread = sample->thread;
    struct total amount = {machine_profile_thread(sampler->machine, thread), .metric = sample->metric,
                           .marks = sample->stack.marks, .samples = 1, .weight = sample->weight};
    if (!sample->leaves_cpu && !(sampler->keeps_times && sample->time_ns)) {
        stack_queue_add(sampler->queue, sample->stack.locations, amount);
        return;
    }
    amount.stack = stack_queue_intern(sampler->queue, amount.thread, sample->stack.locations);
    sampler_add_total(sampler, amount, sample->time_ns, sample->cpu);
    if (sample->leaves_cpu) {
        thread->sleep.stack = amount.stack;
        thread->sleep.marks = amount.marks;
        sampler_stop(sampler, thread, sample->time_ns);
    } else if (sampler->profile->metrics.items[sample->metric].kind == METRIC_SAMPLED) {
        open_newest_sample(sampler->profile, thread, sample->metric);
    }
}
