#include "resolve/resolve.h"

#include <sys/utsname.h>

#include "base/text.h"
#include "resolve/fields/fields.h"
#include "resolve/machine/journal_replay.h"
#include "resolve/machine/metrics.h"
#include "resolve/stacks/finder.h"
#include "resolve/stacks/passages.h"
#include "resolve/stacks/sleeps.h"
#include "resolve/symbolize/symbolize.h"

enum { READS_PER_PROGRESS = 256, COPY_BUDGET_BYTES = 256 << 20 };

struct resolver {
    struct profile *profile;
    const struct recording_info *info;
    struct search_options search;
    struct modules modules;
    struct machine machine;
    struct metrics metrics;
    struct selection selection;
    struct stack_finder *finder;
    struct sampler sampler;
    struct sleeps sleeps;
    struct event_fields *fields; /* NULL unless some are wanted */
    const struct record_follower *follower;
    void *follower_state;
    struct taken_sample waiting[MOST_AT_ONCE]; /* for their stacks, which are found faster together */
    size_t waiting_count;
    struct marked_stack group_stack; /* as found for an earlier member of the sample's group; else empty */
    _Atomic int64_t copy_budget;
    bool sees_all_switches;
    uint64_t end_ns;
};

/* This must precede whatever changes maps or sleeps. */
static void add_waiting(struct resolver *resolver)
{
    const size_t count = resolver->waiting_count;
    if (!count)
        return;
    stacks_find(resolver->finder, resolver->waiting, count);
    for (struct taken_sample *sample = resolver->waiting; sample < resolver->waiting + count; sample++) {
        if (sample->shown_as != NO_ID)
            sampler_add(&resolver->sampler, sample);
        if (sample->leaves_cpu)
            sleeps_note_stack(&resolver->sleeps, sample);
    }
    resolver->group_stack = resolver->waiting[count - 1].stack;
    resolver->waiting_count = 0;
}

/* The stack of a switch is needed even outside the selection, into which the sleep may last. */
ALWAYS_INLINE void take_sample(struct resolver *resolver, const struct record *record,
                               const struct event *event)
{
    if (!record->sample.repeats_stack)
        resolver->group_stack = (struct marked_stack){EMPTY_STACK};
    struct taken_sample *sample = &resolver->waiting[resolver->waiting_count];
    *sample = (struct taken_sample){
        .thread = machine_thread(&resolver->machine, record->pid, record->tid),
        .shown_as = NO_ID,
        .stack = resolver->group_stack,
        .metric = metrics_count(&resolver->metrics, record),
        .cpu = record->cpu,
        /* perf record --off-cpu reports a sleep as it ends. */
        .time_ns = record->time_ns - (event->is_off_cpu ? MIN(record->sample.period, record->time_ns) : 0),
        .weight = record->sample.period,
        .record = record,
        .leaves_cpu = event->is_context_switch && !record->sample.repeats_stack,
    };
    if (sample->thread->is_held_child)
        return;
    const bool is_selected =
        event->is_off_cpu
            ? selection_offer_sleep(&resolver->selection, sample->cpu, &sample->time_ns, &sample->weight)
            : selection_offer(&resolver->selection, sample->cpu, sample->time_ns);
    sample->thread->has_run = true;
    if (!is_selected && !sample->leaves_cpu)
        return;
    resolver->waiting_count++;
    if (record->sample.cgroup)
        sample->thread->labels = machine_cgroup_labels(&resolver->machine, record->sample.cgroup);
    if (!is_selected)
        return;
    sample->shown_as = machine_profile_thread(&resolver->machine, sample->thread);
    sample->labels = sample->thread->labels;
    if (resolver->fields)
        event_fields_apply(resolver->fields, sample);
    if (record->sample.branches.left && resolver->selection.options->keep_branches)
        passages_add(&resolver->modules, sample);
}

/* Where there are no switch records, samples may stand in for them. */
static void apply_sample(struct resolver *resolver, const struct record *record)
{
    const struct event *event = &resolver->info->events.items[record->event];
    const struct handover *handover = &record->sample.handover;
    if (event->is_asleep_at_start) {
        struct taken_sample sleeper = {machine_thread(&resolver->machine, record->pid, record->tid),
                                       .record = record};
        add_waiting(resolver);
        stacks_find(resolver->finder, &sleeper, 1);
        sleeps_note_sleeper(&resolver->sleeps, sleeper.thread, sleeper.stack);
        return;
    }
    if (!resolver->selection.first_ns)
        resolver->selection.first_ns = MIN(resolver->info->began_ns, record->time_ns);
    if (resolver->info->sleeps_until_sampled) {
        struct record change = *record;
        change.context_switch = (struct switch_record){.is_out = false};
        machine_thread(&resolver->machine, record->pid, record->tid)->has_run = true;
        sleeps_apply_switch(&resolver->sleeps, &change);
        take_sample(resolver, record, event);
        add_waiting(resolver);
        change.context_switch.is_out = true;
        if (event->is_context_switch)
            sleeps_apply_switch(&resolver->sleeps, &change);
        return;
    }
    take_sample(resolver, record, event);
    if (!handover->is_known)
        return;
    add_waiting(resolver);
    /* Only a recording of all tasks sees every thread come back, and only such a one sees the idle task
     * leave. */
    resolver->sees_all_switches |= event->is_cpu_wide || !handover->from_task;
    if (resolver->sees_all_switches && !resolver->info->has_switches)
        sleeps_apply_handover(&resolver->sleeps, record);
}

static void add_loss(struct resolver *resolver, const struct record *record)
{
    if (!resolver->selection.options->keep_times || !record->time_ns ||
        !selection_holds(&resolver->selection, record->cpu, record->time_ns))
        return;
    struct machine_thread *thread = machine_thread(&resolver->machine, record->pid, record->tid);
    const struct loss loss = {record->time_ns, record->lost.count,
                              machine_profile_thread(&resolver->machine, thread), record->cpu,
                              thread->labels};
    vector_push(&resolver->profile->losses, loss);
}

/* Lines must be in place before a sample needs them, and before a fork or an exec passes them on or away. */
static bool awaits_timed_lines(struct resolver *resolver, const struct record *record)
{
    if (record->type == RECORD_SAMPLE)
        return machine_thread(&resolver->machine, record->pid, record->tid)->process->space.perf_map;
    return record->time_ns && (record->type == RECORD_FORK || record->type == RECORD_COMM);
}

static void apply(struct resolver *resolver, const struct record *record)
{
    if (resolver->search.code_journal_fd && awaits_timed_lines(resolver, record)) {
        add_waiting(resolver);
        journal_replay(&resolver->machine, record->time_ns);
    }
    resolver->end_ns = MAX(resolver->end_ns, record->time_ns);
    switch (record->type) {
    case RECORD_SAMPLE:
        apply_sample(resolver, record);
        break;
    case RECORD_SWITCH:
        sleeps_apply_switch(&resolver->sleeps, record);
        break;
    case RECORD_LOST:
        add_loss(resolver, record);
        break;
    case RECORD_AUXTRACE_INFO:
        if (record->auxtrace_info.type == AUXTRACE_INTEL_PT)
            resolver->metrics.trace_pmu = cursor_u64_at(record->auxtrace_info.values, 0);
        break;
    case RECORD_TIME_CONV:
        resolver->modules.time_conv = record->time_conv;
        break;
    default:
        machine_apply(&resolver->machine, record);
        if (resolver->fields)
            event_fields_note(resolver->fields, record);
    }
    if (record->type != RECORD_SAMPLE)
        resolver->follower->note(resolver->follower_state, record);
}

/* A hang has no samples, so where the recorder has told its span, that counts. */
static void stretch_to_span(struct resolver *resolver)
{
    struct selection *selection = &resolver->selection;
    selection->first_ns = selection->first_ns ? selection->first_ns : resolver->info->began_ns;
    selection->last_ns = MAX(selection->last_ns, resolver->info->ended_ns);
    resolver->end_ns = MAX(resolver->end_ns, resolver->info->ended_ns);
}

static void read_records(struct resolver *resolver, struct recording *recording, struct progress *progress)
{
    struct records records;
    for (uint64_t reads = 0; (records = recording_next(recording)).count;) {
        vector_each (record, &records)
            apply(resolver, record);
        add_waiting(resolver);
        if (modules_have_too_many_open(&resolver->modules)) {
            stack_finder_rest(resolver->finder);
            modules_close_binaries(&resolver->modules);
        }
        if (++reads % READS_PER_PROGRESS == 0) {
            const struct recording_progress position = recording_progress(recording);
            progress->done_bytes = position.done_bytes;
            progress->total_bytes = position.total_bytes;
        }
    }
    stretch_to_span(resolver);
    sleeps_finish(&resolver->sleeps, resolver->end_ns);
    sampler_finish(&resolver->sampler);
    stack_finder_close(resolver->finder);
    resolver->follower->finish(resolver->follower_state, &resolver->selection, progress);
}

static void describe(struct resolver *resolver, const struct recording_report *report)
{
    struct profile *profile = resolver->profile;
    const struct recording_info *info = resolver->info;
    profile->host = profile_string(profile, info->host);
    profile->command_line = profile_string(profile, info->command_line);
    profile->perf_version = profile_string(profile, info->perf_version);
    profile->duration_ns = resolver->selection.last_ns - resolver->selection.first_ns;
    if (info->wall_ns && resolver->selection.first_ns)
        profile->wall_start_ns = info->wall_ns + (resolver->selection.first_ns - info->wall_reference_ns);

    findings_add_all(&profile->findings, &report->findings);
    metrics_report(&resolver->metrics);
    if (resolver->fields)
        event_fields_finish(resolver->fields, &resolver->metrics);
}

static struct search_options search_for(struct search_options search, const struct recording_info *info)
{
    struct utsname here;
    if (uname(&here) == 0) {
        search.same_host = text_equal(info->host, here.nodename);
        search.other_host = *info->host && !search.same_host;
        search.same_kernel = text_equal(info->kernel_release, here.release);
    }
    return search;
}

/* The parts point at one another, so the resolver must stay in place. */
static void resolver_init(struct resolver *resolver, struct recording *recording,
                          const struct resolve_options *options)
{
    struct profile *profile = resolver->profile;
    resolver->info = recording_info(recording);
    resolver->search = search_for(options->search, resolver->info);
    resolver->copy_budget = COPY_BUDGET_BYTES;
    resolver->search.copy_budget = resolver->search.recording_modified_ns ? NULL : &resolver->copy_budget;
    resolver->search.code_journal_fd = resolver->search.copy_budget ? options->search.code_journal_fd : 0;

    resolver->modules = (struct modules){.profile = profile,
                                         .recording = recording,
                                         .search = &resolver->search,
                                         .detail = options->detail,
                                         .unnamed = options->unnamed,
                                         .workers = options->workers};
    modules_init(&resolver->modules);
    resolver->machine.modules = &resolver->modules;
    resolver->metrics = (struct metrics){.profile = profile, .info = resolver->info};
    resolver->finder = stack_finder_new(&resolver->machine, options->inject_leaf_callers);
    resolver->sampler = (struct sampler){
        .profile = profile, .machine = &resolver->machine, .selection = &resolver->selection};
    resolver->sleeps = (struct sleeps){.sampler = &resolver->sampler};
    resolver->fields = event_fields_new(&resolver->machine, resolver->selection.options);
    resolver->follower_state = resolver->follower->start(&resolver->machine);
}

bool resolve_recording(struct recording *recording, const struct read_options *read,
                       const struct resolve_options *options, const struct record_follower *follower,
                       struct profile *profile, struct error *error)
{
    struct resolver resolver = {.profile = profile, .selection = {read}, .follower = follower};
    resolver_init(&resolver, recording, options);
    read_records(&resolver, recording, options->progress);
    const struct recording_report *report = recording_report(recording);
    describe(&resolver, report);
    const bool ok = report->refusal ? FAIL(error, "%s", report->refusal)
                                    : selection_finish(&resolver.selection, profile, error);

    /* Names take memory of their own, so all that only served the reading goes first. */
    selection_free(&resolver.selection);
    metrics_free(&resolver.metrics);
    machine_free(&resolver.machine);
    profile_shrink(profile);
    if (ok) {
        progress_stage(options->progress, "naming");
        resolver.modules.first_sample_ns = resolver.selection.first_ns;
        resolver.modules.last_record_ns = resolver.end_ns;
        symbolize(&resolver.modules);
    }
    modules_free(&resolver.modules);

    return ok;
}
