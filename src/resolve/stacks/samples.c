#include "resolve/stacks/samples.h"

#include "profile/activity.h"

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

void sampler_add(struct sampler *sampler, const struct taken_sample *sample)
{
    struct profile *profile = sampler->profile;
    const struct read_options *options = sampler->selection->options;
    const total_id total = profile_add(profile, (struct total){.thread = sample->shown_as,
                                                               .stack = sample->stack.stack,
                                                               .metric = sample->metric,
                                                               .marks = sample->stack.marks,
                                                               .labels = sample->labels,
                                                               .samples = 1,
                                                               .weight = sample->weight});
    if (!(options->keep_activity || options->keep_times) || !sample->time_ns)
        return;
    const enum metric_kind kind = profile->metrics.items[sample->metric].kind;
    if (options->keep_activity)
        (kind == METRIC_OFF_CPU ? activity_add_sleep : activity_add_moment)(
            &profile->activity, total, selection_elapsed_ns(sampler->selection, sample->time_ns),
            sample->weight);
    if (options->keep_times && kind == METRIC_SAMPLED)
        open_sample(sample->thread, (struct open_sample){sample->metric, (uint32_t)profile->samples.count});
    if (options->keep_times)
        vector_push(&profile->samples,
                    (struct sample){sample->time_ns, 0, weight_add(0, sample->weight), total, sample->cpu});
}
