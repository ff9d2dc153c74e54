#include "resolve/stacks/sleeps.h"

#include "base/text.h"
#include "profile/labels.h"
#include "resolve/machine/metrics.h"

/* The recorder reads the sleepers one by one, and a thread that wakes meanwhile has lost next to nothing. */
enum { READING_SLEEPERS_NS = 100000000 };

static label_set labels_with_state(struct sleeps *sleeps, const struct machine_thread *thread)
{
    struct profile *profile = sleeps->sampler->profile;
    const struct labels_in_state key = {thread->labels, thread->sleep.is_preempted};
    const uint32_t at =
        table_intern(&sleeps->labels, &key, KEY_THROUGH(struct labels_in_state, is_preempted));
    label_set *labels = &sleeps->labels.items[at].with_state;
    if (*labels == NO_LABELS)
        *labels = labels_with(profile, thread->labels,
                              (struct label_pair){STATE_LABEL, key.is_preempted ? "preempted" : "blocked"});
    return *labels;
}

static stack_id with_leaf(struct sleeps *sleeps, stack_id stack, enum location_kind kind)
{
    const location_id leaf = modules_locate(sleeps->sampler->machine->modules, NO_MODULE, 0, kind);
    return profile_stack(sleeps->sampler->profile, stack, leaf);
}

static metric_id sleep_metric(struct sleeps *sleeps)
{
    if (!sleeps->has_metric)
        sleeps->metric = metrics_add(
            sleeps->sampler->profile, "off-cpu", "nanoseconds",
            (struct metric){.kind = METRIC_OFF_CPU, .counts_samples = true, .stacks = sleeps->stacks});
    sleeps->has_metric = true;
    return sleeps->metric;
}

static const struct recording_info *info_of(const struct sleeps *sleeps)
{
    return recording_info(sleeps->sampler->machine->modules->recording);
}

static void add_sleep(struct sleeps *sleeps, struct taken_sample sleep, uint32_t marks)
{
    /* Not every switch is sampled unless the period is 1, and an earlier sleep's stack would be a guess. */
    sleep.stack =
        sleep.thread->sleep.has_stack
            ? sleep.thread->sleep.stack
            : (struct marked_stack){with_leaf(sleeps, EMPTY_STACK, LOCATION_CODE), MARK_SLEEP_WITHOUT_STACK};
    sleep.stack.marks |= marks;
    if (sleep.thread->sleep.is_preempted)
        sleep.stack.stack = with_leaf(sleeps, sleep.stack.stack, LOCATION_PREEMPTED);
    sleep.metric = sleep_metric(sleeps);
    sleep.shown_as = machine_profile_thread(sleeps->sampler->machine, sleep.thread);
    sleep.labels = labels_with_state(sleeps, sleep.thread);
    sampler_add(sleeps->sampler, &sleep);
}

static void end_sleep(struct sleeps *sleeps, struct machine_thread *thread, uint64_t time_ns, uint32_t marks)
{
    struct taken_sample sleep = {thread, .cpu = thread->sleep.cpu, .time_ns = thread->sleep.since_ns,
                                 .weight = time_ns - thread->sleep.since_ns};
    if (sleeps->switches_are_sampled && !thread->is_held_child && sleep.time_ns && time_ns > sleep.time_ns &&
        selection_offer_sleep(sleeps->sampler->selection, sleep.cpu, &sleep.time_ns, &sleep.weight))
        add_sleep(sleeps, sleep, sleep.time_ns + sleep.weight == time_ns ? marks : 0);
    thread->sleep.since_ns = 0;
    thread->sleep.has_stack = false;
}

void sleeps_note_stack(struct sleeps *sleeps, const struct taken_sample *sample)
{
    struct machine_thread *thread = sample->thread;
    sleeps->switches_are_sampled = true;
    sleeps->stacks = sleeps->sampler->profile->metrics.items[sample->metric].stacks;
    thread->sleep.has_stack = true;
    thread->sleep.stack = sample->stack;
    sampler_stop(sleeps->sampler, thread, sample->time_ns);
}

void sleeps_note_sleeper(struct sleeps *sleeps, struct machine_thread *thread, struct marked_stack stack)
{
    sleeps->stacks = sleeps->switches_are_sampled ? sleeps->stacks : STACKS_DWARF;
    sleeps->switches_are_sampled = sleeps->switches_are_timed = sleeps->sleepers_were_read = true;
    thread->has_run = thread->sleep.has_stack = true;
    thread->sleep.stack = stack;
    thread->sleep.since_ns = info_of(sleeps)->began_ns;
    thread->sleep.cpu = NOT_RECORDED;
}

/* A recorder keeps its own child asleep until it is recording. Under -p, perf's only times the recording. */
static bool was_never_seen(const struct profile *profile, const struct machine_thread *thread)
{
    return !thread->has_run && !thread->is_newborn && thread_is_real(thread) && !thread->is_held_child &&
           !text_equal(profile_text(profile, thread->comm), "perf-exec");
}

static void wake(struct sleeps *sleeps, struct machine_thread *thread, uint64_t time_ns)
{
    sleeps->asleep_at_start +=
        was_never_seen(sleeps->sampler->profile, thread) &&
        time_ns >= info_of(sleeps)->began_ns + (sleeps->sleepers_were_read ? READING_SLEEPERS_NS : 0);
    thread->has_run = sleeps->switches_are_timed = true;
    end_sleep(sleeps, thread, time_ns, 0);
}

static void put_to_sleep(struct sleeps *sleeps, struct machine_thread *thread, const struct record *record,
                         bool is_preempted)
{
    sampler_stop(sleeps->sampler, thread, record->time_ns);
    thread->has_run = sleeps->switches_are_timed = true;
    thread->sleep.since_ns = thread_is_real(thread) ? record->time_ns : 0;
    thread->sleep.cpu = record->cpu;
    thread->sleep.is_preempted = is_preempted;
}

void sleeps_apply_switch(struct sleeps *sleeps, const struct record *record)
{
    struct machine_thread *thread = machine_thread(sleeps->sampler->machine, record->pid, record->tid);
    if (record->context_switch.is_out)
        put_to_sleep(sleeps, thread, record, record->context_switch.is_preempted);
    else
        wake(sleeps, thread, record->time_ns);
}

void sleeps_apply_handover(struct sleeps *sleeps, const struct record *record)
{
    const struct handover *handover = &record->sample.handover;
    const struct sleeper leaver = {handover->from_task,
                                   machine_thread(sleeps->sampler->machine, record->pid, record->tid)};
    const uint32_t at = table_intern(&sleeps->sleepers, &leaver, sizeof leaver.task);
    /* Which thread a task is shows only when it leaves, and so does that it had been woken. */
    sleeps->asleep_at_start +=
        !sleeps->sleepers.items[at].thread && thread_is_real(leaver.thread) && !leaver.thread->is_newborn;
    sleeps->sleepers.items[at] = leaver;
    put_to_sleep(sleeps, leaver.thread, record, handover->is_preempted);
    const uint32_t next = table_find(&sleeps->sleepers, &handover->to_task, sizeof handover->to_task);
    if (next != NO_ID && sleeps->sleepers.items[next].thread)
        wake(sleeps, sleeps->sleepers.items[next].thread, record->time_ns);
    else
        table_intern(&sleeps->sleepers, &(struct sleeper){handover->to_task}, sizeof leaver.task);
}

void sleeps_finish(struct sleeps *sleeps, uint64_t end_ns)
{
    struct machine *machine = sleeps->sampler->machine;
    uint64_t never_ran = 0;
    vector_each (entry, &machine->threads) {
        struct machine_thread *thread = entry->thread;
        never_ran += !thread->has_exited && thread->comm && was_never_seen(sleeps->sampler->profile, thread);
        /* A hang is often the last thing recorded, and its stack must not vanish for want of a known length.
         */
        if (!thread->has_exited)
            end_sleep(sleeps, thread, MAX(end_ns, thread->sleep.since_ns + 1),
                      thread->sleep.is_preempted ? 0 : MARK_STILL_ASLEEP);
    }
    /* A program that never left its CPU has wall time too. */
    if (info_of(sleeps)->began_ns && info_of(sleeps)->has_switches)
        sleep_metric(sleeps);
    struct findings *findings = &machine->modules->profile->findings;
    if (sleeps->asleep_at_start && sleeps->switches_are_sampled)
        findings_add(findings,
                     (struct finding){.code = FINDING_ASLEEP_AT_START, .count = sleeps->asleep_at_start});
    if (never_ran &&
        (sleeps->switches_are_timed ? sleeps->switches_are_sampled : info_of(sleeps)->has_switches))
        findings_add(findings, (struct finding){.code = FINDING_NEVER_SWITCHED, .count = never_ran});
    table_free(&sleeps->sleepers);
    table_free(&sleeps->labels);
}
