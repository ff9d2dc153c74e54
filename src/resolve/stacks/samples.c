#include "resolve/stacks/samples.h"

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

void sampler_add(struct sampler *sampler, struct taken_sample *sample)
{
    struct profile *profile = sampler->profile;
    const struct read_options *options = sampler->selection->options;
    const enum metric_kind kind = profile->metrics.items[sample->metric].kind;
    struct queued_sample *queued = &sample->queued;
    queued->amount = (struct total){sample->shown_as, .metric = sample->metric, .marks = queued->amount.marks,
                                    .samples = 1, .weight = sample->weight};
    queued->counts = true;
    queued->is_timed = options->keep_times && sample->time_ns;
    if (options->keep_activity && sample->time_ns) {
        queued->activity = kind == METRIC_OFF_CPU ? FOR_ITS_WEIGHT : AT_MOMENT;
        queued->elapsed_ns = selection_elapsed_ns(sampler->selection, sample->time_ns);
    }
    stack_queue_add(sampler->queue, queued, sample->record, sample->thread->process);
    if (queued->is_timed && kind == METRIC_SAMPLED)
        open_sample(sample->thread, (struct open_sample){sample->metric, (uint32_t)profile->samples.count});
    if (queued->is_timed)
        vector_push(&profile->samples,
                    (struct sample){sample->time_ns, 0, weight_add(0, sample->weight), NO_ID, sample->cpu});
}
