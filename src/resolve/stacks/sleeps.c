#include "resolve/stacks/sleeps.h"

#include "resolve/machine/metrics.h"

static void add_sleep(struct sleeps *sleeps, struct machine_thread *thread, uint64_t until_ns)
{
    struct sampler *sampler = sleeps->sampler;
    struct profile *profile = sampler->profile;
    if (!sleeps->has_metric)
        sleeps->metric = metrics_add(profile, "off-cpu", "nanoseconds",
                                     (struct metric){.kind = METRIC_OFF_CPU, .counts_samples = true});
    sleeps->has_metric = true;
    stack_queue_drain(sampler->queue);
    struct total amount = {machine_profile_thread(sampler->machine, thread),
                           thread->sleep.stack,
                           sleeps->metric,
                           thread->sleep.marks,
                           .samples = 1,
                           .weight = until_ns - thread->sleep.since_ns};
    /* Not every switch is sampled unless the period is 1, and an earlier sleep's stack would be a guess. */
    if (amount.stack == EMPTY_STACK) {
        amount.stack = profile_stack(profile, EMPTY_STACK, location_unknown(profile));
        amount.marks = MARK_SLEEP_WITHOUT_STACK;
    }
    sampler_add_total(sampler, amount, thread->sleep.since_ns, thread->sleep.cpu);
}

static void end_sleep(struct sleeps *sleeps, struct machine_thread *thread, uint64_t time_ns)
{
    const uint64_t since_ns = thread->sleep.since_ns;
    if (sleeps->switches_are_sampled && since_ns && time_ns > since_ns &&
        selection_holds(sleeps->selection, thread->sleep.cpu, since_ns))
        add_sleep(sleeps, thread, time_ns);
    thread->sleep.since_ns = 0;
    thread->sleep.stack = EMPTY_STACK;
}

void sleeps_apply_switch(struct sleeps *sleeps, const struct record *record)
{
    struct machine_thread *thread = machine_thread(sleeps->sampler->machine, record->pid, record->tid);
    if (!record->context_switch.is_out) {
        end_sleep(sleeps, thread, record->time_ns);
        return;
    }
    sampler_stop(sleeps->sampler, thread, record->time_ns);
    thread->sleep.since_ns = thread_is_real(thread) ? record->time_ns : 0;
    thread->sleep.cpu = record->cpu;
}

void sleeps_finish(struct sleeps *sleeps, uint64_t end_ns)
{
    vector_each (entry, &sleeps->sampler->machine->threads)
        if (!entry->thread->has_exited)
            end_sleep(sleeps, entry->thread, end_ns);
}
