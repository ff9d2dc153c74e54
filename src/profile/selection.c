#include "profile/selection.h"

#include "base/text.h"
#include "profile/activity.h"

bool selection_holds(const struct selection *selection, int32_t cpu, uint64_t time_ns)
{
    const struct read_options *options = selection->options;
    const uint64_t elapsed_ns = time_ns > selection->first_ns ? time_ns - selection->first_ns : 0;
    return (!options->cpus.count || ids_hold(&options->cpus, (uint32_t)cpu)) &&
           (!options->has_time_range ||
            (time_ns && elapsed_ns >= options->from_ns && elapsed_ns < options->to_ns));
}

NEVER_INLINE bool passes_filters(struct selection *selection, int32_t cpu, uint64_t time_ns)
{
    selection->without_time += selection->options->has_time_range && !time_ns;
    if (selection->options->cpus.count && cpu < 0)
        selection->without_cpu++;
    else if (selection->options->cpus.count)
        table_intern(&selection->cpus_seen, &cpu, sizeof cpu);
    return selection_holds(selection, cpu, time_ns);
}

bool selection_offer(struct selection *selection, int32_t cpu, uint64_t time_ns)
{
    if (!selection->first_ns)
        selection->first_ns = time_ns;
    selection->last_ns = MAX(selection->last_ns, time_ns);
    const bool has_filters = selection->options->has_time_range || selection->options->cpus.count;
    const bool kept = !has_filters || passes_filters(selection, cpu, time_ns);
    selection->offered++;
    selection->kept += kept;
    return kept;
}

bool selection_offer_sleep(struct selection *selection, int32_t cpu, uint64_t *time_ns, uint64_t *length_ns)
{
    if (!selection->options->has_time_range || !*time_ns)
        return selection_offer(selection, cpu, *time_ns);
    selection->first_ns = selection->first_ns ? selection->first_ns : *time_ns;
    const struct time_range range = selection_range(selection);
    const uint64_t end_ns = weight_add(*time_ns, *length_ns);
    selection->last_ns = MAX(selection->last_ns, end_ns);
    if (end_ns > range.from_ns)
        *time_ns = MAX(*time_ns, range.from_ns);
    if (!selection_offer(selection, cpu, *time_ns))
        return false;
    *length_ns = MAX(MIN(end_ns, range.to_ns), *time_ns) - *time_ns;
    return true;
}

void selection_add_time(const struct selection *selection, struct profile *profile, struct sample sample)
{
    if (selection->options->keep_times)
        vector_push(&profile->samples, sample);
    if (!selection->options->keep_activity)
        return;
    const uint64_t from_ns = MAX(selection->first_ns, selection_range(selection).from_ns);
    const bool is_sleep = total_is_sleep(profile, &profile->totals.items[sample.total]);
    (is_sleep ? activity_add_sleep : activity_add_moment)(
        &profile->activity, sample.total, sample.time_ns - MIN(sample.time_ns, from_ns), sample.weight);
}

static int compare_cpus(const void *a, const void *b)
{
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static bool fail_listing_what_is_there(struct selection *selection, struct error *error)
{
    AUTO_FREE char_vector there = {0};
    table_drop_index(&selection->cpus_seen);
    vector_sort(&selection->cpus_seen, compare_cpus);
    vector_each (cpu, &selection->cpus_seen)
        text_append(&there, "%s%d", there.count ? ", " : "are on CPUs ", *cpu);
    if (selection->options->has_time_range)
        text_append(&there, "%slie between 0 and %.6f s", there.count ? " and " : "",
                    (double)(selection->last_ns - selection->first_ns) / 1e9);
    error_format(error, "no sample matches %s; the samples %s",
                 selection->options->has_time_range
                     ? selection->cpus_seen.count ? "--cpu and --time" : "--time"
                     : "--cpu",
                 there.items);
    return false;
}

struct time_range selection_range(const struct selection *selection)
{
    const struct read_options *options = selection->options;
    if (!options->has_time_range)
        return (struct time_range){0, UINT64_MAX};
    return (struct time_range){weight_add(selection->first_ns, options->from_ns),
                               weight_add(selection->first_ns, options->to_ns)};
}

static void narrow_duration(const struct selection *selection, struct profile *profile)
{
    const struct read_options *options = selection->options;
    /* The duration of a merge leaves out the time between its inputs. */
    const uint64_t length_ns =
        MAX(profile->duration_ns, MAX(selection->last_ns, selection->first_ns) - selection->first_ns);
    const uint64_t from_ns = MIN(options->from_ns, length_ns);
    profile->duration_ns = MIN(options->to_ns, length_ns) - from_ns;
    profile->activity.from_ns = options->from_ns;
    profile->start_ns += from_ns;
    profile->wall_start_ns += profile->wall_start_ns ? from_ns : 0;
}

bool selection_finish(struct selection *selection, struct profile *profile, struct error *error)
{
    if (selection->without_cpu && !selection->cpus_seen.count)
        return FAIL(error, "--cpu needs the CPU of each sample; record with perf record --sample-cpu, and "
                           "archive with --timestamps");
    if (selection->without_time && !selection->first_ns)
        return FAIL(error, "--time needs the time of each sample; record with perf record -T, and archive "
                           "with --timestamps");
    if (selection->without_cpu)
        findings_add(&profile->findings,
                     (struct finding){.code = FINDING_SAMPLES_WITHOUT_CPU, .count = selection->without_cpu});
    if (selection->without_time)
        findings_add(&profile->findings, (struct finding){.code = FINDING_SAMPLES_WITHOUT_TIME,
                                                          .count = selection->without_time});
    profile->start_ns = selection->first_ns;
    if (selection->options->has_time_range)
        narrow_duration(selection, profile);
    const bool filters =
        selection->cpus_seen.count || (selection->options->has_time_range && selection->first_ns);
    return selection->kept || !filters || fail_listing_what_is_there(selection, error);
}

void selection_free(struct selection *selection)
{
    table_free(&selection->cpus_seen);
}
