#include "profile/merge.h"

#include "base/text.h"
#include "profile/runs.h"

/* The caller frees it. */
static char *list_metrics(const struct profile *profile)
{
    char_vector list = {0};
    vector_each (metric, &profile->metrics)
        text_append(&list, "%s%s", list.count ? ", " : "", profile_text(profile, metric->name));
    return list.items ? list.items : string_format("nothing");
}

bool profiles_fit(const struct profile *profile, const struct profile *other, const char *verb,
                  struct error *error)
{
    bool shares_one = false;
    vector_each (metric, &other->metrics) {
        const char *name = profile_text(other, metric->name), *unit = profile_text(other, metric->unit);
        const metric_id match = profile_find_metric(profile, name);
        if (match == NO_ID)
            continue;
        const char *own_unit = profile_text(profile, profile->metrics.items[match].unit);
        if (!text_equal(unit, own_unit))
            return FAIL(error, "%s in %s cannot be %s %s in %s", name, unit, verb, name, own_unit);
        shares_one = true;
    }
    if (shares_one)
        return true;
    AUTO_FREE char *theirs = list_metrics(other);
    AUTO_FREE char *ours = list_metrics(profile);
    return FAIL(error, "%s cannot be %s %s: the profiles have no metric in common", theirs, verb, ours);
}

/* `known` metrics were there before `from` was added. */
static void reconcile_metrics(struct profile *into, size_t known, const struct profile *from)
{
    for (metric_id id = 0; id < into->metrics.count; id++) {
        struct metric *metric = &into->metrics.items[id];
        const char *name = profile_text(into, metric->name);
        const metric_id match = profile_find_metric(from, name);
        if (id >= known || match == NO_ID)
            findings_add(&into->findings,
                         (struct finding){.code = FINDING_METRIC_IN_SOME_INPUTS, .subject = name});
        if (match == NO_ID)
            continue;
        metric->counts_samples &= from->metrics.items[match].counts_samples;
        metric->stacks =
            metric->stacks == from->metrics.items[match].stacks ? metric->stacks : STACKS_UNKNOWN;
        /* The numbers of groups mean nothing from one input to the next. */
        metric->group = id < known && from->metrics.items[match].group ? metric->group : 0;
    }
}

static string_id first_text(struct profile *into, string_id held, const struct profile *from,
                            string_id offered)
{
    return held ? held : profile_string(into, profile_text(from, offered));
}

static uint64_t earliest(uint64_t a_ns, uint64_t b_ns)
{
    return a_ns && b_ns ? MIN(a_ns, b_ns) : a_ns | b_ns;
}

/* As in pprof, durations add up. The first input that names a host, and so on, speaks for all. */
static void merge_description(struct profile *into, const struct profile *from)
{
    into->host = first_text(into, into->host, from, from->host);
    into->command_line = first_text(into, into->command_line, from, from->command_line);
    into->perf_version = first_text(into, into->perf_version, from, from->perf_version);
    into->start_ns = earliest(into->start_ns, from->start_ns);
    into->wall_start_ns = earliest(into->wall_start_ns, from->wall_start_ns);
    into->duration_ns = weight_add(into->duration_ns, from->duration_ns);
    /* One recording may have two events of one name. */
    const bool is_first = into->events.count == 0;
    vector_each (event, &from->events) {
        const struct event_count count = {first_text(into, 0, from, event->name), event->samples,
                                          event->period, first_text(into, 0, from, event->fields)};
        if (is_first)
            vector_push(&into->events, count);
        else
            profile_count_event(into, count);
    }
}

/* Inputs that are not further runs are parts of the same runs, if they have as many. */
static void merge_runs(struct profile *into, const struct profile *from, const struct copy_rules *rules,
                       bool is_first)
{
    into->runs = rules->first_run                       ? into->runs + profile_runs(from)
                 : is_first || into->runs == from->runs ? from->runs
                                                        : 0;
}

static bool has_times(const struct profile *profile)
{
    return profile->samples.count || profile->calls.count;
}

static void merger_start(struct merger *merger, const struct profile *from, const struct copy_rules *rules)
{
    *merger = (struct merger){.copier.importer.profile = profile_new(), .has_times = has_times(from)};
    copier_add(&merger->copier, from, rules);
    merge_description(merger->copier.importer.profile, from);
    merge_runs(merger->copier.importer.profile, from, rules, true);
}

bool merger_add(struct merger *merger, const struct profile *from, const struct copy_rules *rules,
                struct error *error)
{
    struct profile *into = merger->copier.importer.profile;
    if (!into) {
        merger_start(merger, from, rules);
        return true;
    }
    if (!profiles_fit(into, from, "added to", error))
        return false;
    const size_t known = into->metrics.count;
    copier_add(&merger->copier, from, rules);
    reconcile_metrics(into, known, from);
    merge_description(into, from);
    merge_runs(into, from, rules, false);
    if (merger->has_times != has_times(from) && from->totals.count)
        findings_add(&into->findings, (struct finding){.code = FINDING_TIMES_IN_SOME_INPUTS});
    return true;
}

struct profile *merger_finish(struct merger *merger)
{
    return merger->copier.importer.profile ? copier_finish(&merger->copier) : NULL;
}

struct profile *profile_copy(const struct profile *from, const struct copy_rules *rules)
{
    struct merger merger;
    merger_start(&merger, from, rules);
    return merger_finish(&merger);
}
