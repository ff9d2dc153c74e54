#include "resolve/stacks/samples.h"

#include "resolve/machine/metrics.h"
#include "resolve/stacks/builder.h"

static struct profile *profile_of(const struct schedule *schedule)
{
    return schedule->machine->modules->profile;
}

static bool keeps_apart(const struct schedule *schedule, uint64_t time_ns)
{
    return schedule->selection->options->keep_times && time_ns;
}

/* The queue must be drained. */
static void add(struct schedule *schedule, struct total amount, uint64_t time_ns, int32_t cpu)
{
    struct profile *profile = profile_of(schedule);
    const total_id total = profile_add(profile, amount);
    if (keeps_apart(schedule, time_ns))
        vector_push(&profile->samples, (struct sample){time_ns, 0, weight_add(0, amount.weight), total, cpu});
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

/* Every CPU has an idle task, and all of them share one tid. */
static bool is_real_thread(const struct machine_thread *thread)
{
    return thread->tid > 0;
}

static void stop_open_samples(struct schedule *schedule, struct machine_thread *thread, uint64_t time_ns)
{
    vector_each (open, &thread->open_samples) {
        struct sample *sample = &profile_of(schedule)->samples.items[*open];
        sample->stop_ns = is_real_thread(thread) && time_ns ? MAX(time_ns, sample->time_ns + 1) : 0;
    }
    thread->open_samples.count = 0;
}

void schedule_add_sample(struct schedule *schedule, struct scheduled_sample sample,
                         const struct record *record)
{
    const struct profile *profile = profile_of(schedule);
    struct total amount = {machine_profile_thread(schedule->machine, sample.thread), .metric = sample.metric,
                           .samples = 1, .weight = record->sample.period};
    if (!sample.leaves_cpu && !keeps_apart(schedule, record->time_ns)) {
        stack_queue_add(schedule->queue, sample.locations, amount);
        return;
    }
    amount.stack = stack_queue_intern(schedule->queue, amount.thread, sample.locations);
    const enum metric_kind kind = profile->metrics.items[sample.metric].kind;
    /* perf record --off-cpu reports a sleep as it ends. */
    const uint64_t earlier_ns = kind == METRIC_OFF_CPU ? MIN(amount.weight, record->time_ns) : 0;
    add(schedule, amount, record->time_ns - earlier_ns, record->cpu);
    if (sample.leaves_cpu) {
        schedule->samples_switches = true;
        sample.thread->sleep.stack = amount.stack;
        stop_open_samples(schedule, sample.thread, record->time_ns);
    } else if (kind == METRIC_SAMPLED) {
        open_newest_sample(profile, sample.thread, sample.metric);
    }
}

static void end_sleep(struct schedule *schedule, struct machine_thread *thread, uint64_t time_ns)
{
    struct profile *profile = profile_of(schedule);
    const uint64_t since_ns = thread->sleep.since_ns;
    if (schedule->samples_switches && since_ns && time_ns > since_ns &&
        selection_holds(schedule->selection, thread->sleep.cpu, since_ns)) {
        if (!schedule->has_off_cpu_metric)
            schedule->off_cpu_metric =
                metrics_add(profile, "off-cpu", "nanoseconds",
                            (struct metric){.kind = METRIC_OFF_CPU, .counts_samples = true});
        schedule->has_off_cpu_metric = true;
        stack_queue_drain(schedule->queue);
        /* Not every switch is sampled unless the period is 1, and an earlier sleep's stack would be a guess.
         */
        const stack_id stack = thread->sleep.stack != EMPTY_STACK
                                   ? thread->sleep.stack
                                   : profile_stack(profile, EMPTY_STACK, location_unknown(profile));
        if (thread->sleep.stack == EMPTY_STACK)
            quality_warn(&profile->quality, "some sleeps have no stack, because their switch was not "
                                            "sampled; record context-switches with -c 1");
        const struct total amount = {machine_profile_thread(schedule->machine, thread), stack,
                                     schedule->off_cpu_metric, 1, time_ns - since_ns};
        add(schedule, amount, since_ns, thread->sleep.cpu);
    }
    thread->sleep.since_ns = 0;
    thread->sleep.stack = EMPTY_STACK;
}

void schedule_apply_switch(struct schedule *schedule, const struct record *record)
{
    struct machine_thread *thread = machine_thread(schedule->machine, record->pid, record->tid);
    if (!record->context_switch.is_out) {
        end_sleep(schedule, thread, record->time_ns);
        return;
    }
    stop_open_samples(schedule, thread, record->time_ns);
    thread->sleep.since_ns = is_real_thread(thread) ? record->time_ns : 0;
    thread->sleep.cpu = record->cpu;
}

void schedule_finish(struct schedule *schedule, uint64_t end_ns)
{
    vector_each (entry, &schedule->machine->threads)
        if (!entry->thread->has_exited)
            end_sleep(schedule, entry->thread, end_ns);
    stack_queue_drain(schedule->queue);
}
