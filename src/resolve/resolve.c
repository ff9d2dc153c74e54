#include "resolve/resolve.h"

#include <sys/utsname.h>

#include "base/text.h"
#include "binary/find/directory_index.h"
#include "resolve/machine/metrics.h"
#include "resolve/stacks/faults.h"
#include "resolve/stacks/samples.h"
#include "resolve/symbolize/symbolize.h"
#include "trace/trace.h"

enum { RECORDS_PER_PROGRESS = 1024 };

struct resolver {
    struct profile *profile;
    const struct recording_info *info;
    struct search_options search;
    struct modules modules;
    struct machine machine;
    struct metrics metrics;
    struct selection selection;
    struct schedule schedule;
    struct stack_builder *stack_builder;
    struct stack_faults faults;
    struct trace *trace;
    struct built_stack built; /* of the last sample, for the other members of its group */
    uint64_t end_ns;
};

static void add_sample(struct resolver *resolver, const struct record *record)
{
    const metric_id metric = metrics_count(&resolver->metrics, record);
    if (!record->sample.repeats_stack)
        resolver->built.locations = NULL;
    if (!selection_offer(&resolver->selection, record->cpu, record->time_ns))
        return;
    struct machine_thread *thread = machine_thread(&resolver->machine, record->pid, record->tid);
    if (!resolver->built.locations)
        resolver->built = stack_build(resolver->stack_builder, thread, record);
    stack_faults_count(&resolver->faults, &resolver->built, &record->sample);

    const bool leaves_cpu =
        resolver->info->events.items[record->event].is_context_switch && !record->sample.repeats_stack;
    schedule_add_sample(&resolver->schedule,
                        (struct scheduled_sample){thread, resolver->built.locations, metric, leaves_cpu},
                        record);
}

static void add_loss(struct resolver *resolver, const struct record *record)
{
    if (!resolver->selection.options->keep_times || !record->time_ns ||
        !selection_holds(&resolver->selection, record->cpu, record->time_ns))
        return;
    struct machine_thread *thread = machine_thread(&resolver->machine, record->pid, record->tid);
    const struct loss loss = {record->time_ns, record->lost.count,
                              machine_profile_thread(&resolver->machine, thread)};
    vector_push(&resolver->profile->losses, loss);
}

static void apply(struct resolver *resolver, const struct record *record)
{
    resolver->end_ns = MAX(resolver->end_ns, record->time_ns);
    switch (record->type) {
    case RECORD_SAMPLE:
        add_sample(resolver, record);
        break;
    case RECORD_SWITCH:
        schedule_apply_switch(&resolver->schedule, record);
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
    }
    if (record->type != RECORD_SAMPLE)
        trace_note(resolver->trace, record);
}

static void read_records(struct resolver *resolver, struct recording *recording, struct progress *progress)
{
    const struct record *record;
    for (uint64_t count = 1; (record = recording_next(recording)); count++) {
        apply(resolver, record);
        if (count % RECORDS_PER_PROGRESS == 0) {
            const struct recording_progress position = recording_progress(recording);
            progress->done_bytes = position.done_bytes;
            progress->total_bytes = position.total_bytes;
        }
    }
    schedule_finish(&resolver->schedule, resolver->end_ns);
    if (trace_is_present(resolver->trace)) {
        progress_stage(progress, "decoding the trace");
        trace_decode(resolver->trace, &resolver->selection);
    }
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

    profile->quality.lost = report->lost;
    profile->quality.incomplete |= report->incomplete;
    vector_each (warning, &report->warnings)
        quality_warn(&profile->quality, "%s", *warning);
    metrics_report(&resolver->metrics);
    stack_faults_report(&resolver->faults, info->arch, profile);
}

static bool check_is_accepted(const struct recording_report *report, struct error *error)
{
    return !report->refusal || FAIL(error, "%s", report->refusal);
}

static bool check_has_samples(const struct profile *profile, struct error *error)
{
    if (profile->totals.count)
        return true;
    const string_vector *warnings = &profile->quality.warnings;
    return FAIL(error, "the recording has no samples; %s",
                warnings->count ? warnings->items[0]
                                : "let the program run for longer, or record with a higher -F");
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

bool resolve_recording(struct recording *recording, const struct resolve_options *options,
                       struct profile *profile, struct error *error)
{
    const struct recording_info *info = recording_info(recording);
    struct resolver resolver = {
        .profile = profile,
        .info = info,
        .search = search_for(options->search, info),
        .modules = {profile, recording, &resolver.search, options->detail, options->workers},
        .machine = {&resolver.modules},
        .metrics = {profile, info},
        .selection = {options->read},
        .schedule = {&resolver.machine, &resolver.selection, stack_queue_new(profile, options->workers)},
    };
    resolver.search.directory_index = directory_index_new(&resolver.search.binary_dirs);
    modules_init(&resolver.modules);
    resolver.stack_builder = stack_builder_new(&resolver.machine, options->inject_leaf_callers);
    resolver.trace = trace_new(&resolver.machine);
    read_records(&resolver, recording, options->progress);
    describe(&resolver, recording_report(recording));
    const bool ok = check_is_accepted(recording_report(recording), error) &&
                    selection_finish(&resolver.selection, &profile->quality, error) &&
                    check_has_samples(profile, error);

    /* Names take memory of their own, so all that only served the reading goes first. */
    stack_builder_free(resolver.stack_builder);
    stack_queue_free(resolver.schedule.queue);
    stack_faults_free(&resolver.faults);
    trace_free(resolver.trace);
    selection_free(&resolver.selection);
    metrics_free(&resolver.metrics);
    machine_free(&resolver.machine);
    table_drop_index(&profile->branch_starts);
    table_drop_index(&profile->totals);
    if (ok) {
        progress_stage(options->progress, "naming");
        symbolize(&resolver.modules);
    }
    modules_free(&resolver.modules);
    directory_index_free(resolver.search.directory_index);
    return ok;
}
