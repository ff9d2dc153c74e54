#include "resolve/stacks/samples.h"

enum { BATCH = 1 << 13 };

static void open_sample(struct machine_thread *thread, struct open_sample newest)
{
    vector_each (open, &thread->open_samples) {
        if (open->metric == newest.metric) {
            *open = newest;
            return;
        }
    }
    vector_push(&thread->open_samples, newest);
}

void sampler_stop(struct sampler *sampler, struct machine_thread *thread, uint64_t time_ns)
{
    vector_each (open, &thread->open_samples) {
        struct sample *sample = &sampler->profile->samples.items[open->index];
        sample->stop_ns = thread_is_real(thread) && time_ns ? MAX(time_ns, sample->time_ns + 1) : 0;
    }
    thread->open_samples.count = 0;
}

static void add_batch(void *argument)
{
    struct sampler *sampler = argument;
    profile_add_all(sampler->profile, sampler->handed_over.items, sampler->handed_over.count);
}

NEVER_INLINE void hand_over(struct sampler *sampler)
{
    struct workers *workers = sampler->machine->modules->workers;
    task_join(workers, &sampler->adding);
    const __typeof__(sampler->waiting) spare = sampler->handed_over;
    sampler->handed_over = sampler->waiting;
    sampler->waiting = spare;
    sampler->waiting.count = 0;
    task_start(workers, &sampler->adding, add_batch, sampler);
}

void sampler_finish(struct sampler *sampler)
{
    hand_over(sampler);
    task_join(sampler->machine->modules->workers, &sampler->adding);
    vector_free(&sampler->waiting);
    vector_free(&sampler->handed_over);
}

ALWAYS_INLINE struct total amount_of(const struct taken_sample *sample)
{
    return (struct total){sample->shown_as, sample->stack.stack, sample->metric,          sample->stack.marks,
                          sample->labels,   .samples = 1,        .weight = sample->weight};
}

NEVER_INLINE void add_with_time(struct sampler *sampler, const struct taken_sample *sample)
{
    struct profile *profile = sampler->profile;
    const total_id total = profile_add(profile, amount_of(sample));
    if (!sample->time_ns)
        return;
    if (sampler->selection->options->keep_times &&
        profile->metrics.items[sample->metric].kind == METRIC_SAMPLED)
        open_sample(sample->thread, (struct open_sample){sample->metric, (uint32_t)profile->samples.count});
    selection_add_time(
        sampler->selection, profile,
        (struct sample){sample->time_ns, 0, weight_add(0, sample->weight), total, sample->cpu});
}

void sampler_add(struct sampler *sampler, const struct taken_sample *sample)
{
    const struct read_options *options = sampler->selection->options;
    if (options->keep_activity || options->keep_times) {
        add_with_time(sampler, sample);
        return;
    }
    vector_push(&sampler->waiting, amount_of(sample));
    if (sampler->waiting.count == BATCH)
        hand_over(sampler);
}
