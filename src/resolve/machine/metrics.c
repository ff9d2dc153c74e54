#include "resolve/machine/metrics.h"

#include "base/text.h"

static bool name_is_taken(const struct profile *profile, string_id name)
{
    vector_each (metric, &profile->metrics)
        if (metric->name == name)
            return true;
    return false;
}

metric_id metrics_add(struct profile *profile, const char *name, const char *unit, struct metric metric)
{
    metric.name = profile_string(profile, name);
    metric.unit = profile_string(profile, unit);
    /* Numbered by position, which is all but sure to be free at the first try. */
    for (size_t number = profile->metrics.count + 1; name_is_taken(profile, metric.name); number++) {
        AUTO_FREE char *numbered = string_format("%s#%zu", name, number);
        metric.name = profile_string(profile, numbered);
    }
    metric.event = metric.event ? metric.event : metric.name;
    vector_push(&profile->metrics, metric);
    return (metric_id)profile->metrics.count - 1;
}

/* The metric of the same event on the CPU's other kind of core, or NO_ID. */
static metric_id hybrid_partner(const struct metrics *metrics, const struct event *event)
{
    for (size_t i = 0; event->is_hybrid && i < metrics->events.count; i++) {
        const struct event *other = &metrics->info->events.items[i];
        if (other != event && other->is_hybrid &&
            text_equal(other->comparable_name, event->comparable_name) &&
            !text_equal(other->name, event->name))
            return metrics->events.items[i].metric;
    }
    return NO_ID;
}

NEVER_INLINE metric_id metric_for(struct metrics *metrics, const struct event *event)
{
    struct profile *profile = metrics->profile;
    const metric_id partner = hybrid_partner(metrics, event);
    if (partner != NO_ID) {
        findings_add(&profile->findings,
                     (struct finding){.code = FINDING_HYBRID_EVENT, .subject = event->comparable_name});
        return partner;
    }
    const bool is_first_clock = event->is_clock && !name_is_taken(profile, profile_string(profile, "cpu"));
    const struct metric metric = {
        .event = profile_string(profile, event->name),
        .kind = event->is_off_cpu                                  ? METRIC_OFF_CPU
                : event->is_tracepoint || event->is_context_switch ? METRIC_INSTANT
                                                                   : METRIC_SAMPLED,
        .group = event->group,
        .counts_samples = true,
        .stacks = event->has_lbr_calls    ? STACKS_LBR
                  : event->has_user_stack ? STACKS_DWARF
                  : event->has_chain      ? STACKS_FP
                                          : STACKS_NONE,
    };
    return metrics_add(profile, is_first_clock ? "cpu" : event->comparable_name,
                       event->is_clock || event->is_off_cpu ? "nanoseconds" : "count", metric);
}

/* A recording in pipe mode can declare events as it goes. */
NEVER_INLINE void catch_up(struct metrics *metrics)
{
    while (metrics->events.count < metrics->info->events.count) {
        const struct event *event = &metrics->info->events.items[metrics->events.count];
        const bool only_carries = event->is_dummy || event->is_asleep_at_start ||
                                  (metrics->trace_pmu && event->type == metrics->trace_pmu);
        const struct event_sum sum = {.metric = only_carries ? NO_ID : metric_for(metrics, event)};
        vector_push(&metrics->events, sum);
    }
}

metric_id metrics_count(struct metrics *metrics, const struct record *record)
{
    if (record->event >= metrics->events.count)
        catch_up(metrics);
    struct event_sum *sum = &metrics->events.items[record->event];
    if (sum->metric == NO_ID)
        sum->metric = metric_for(metrics, &metrics->info->events.items[record->event]);
    sum->samples++;
    sum->period = weight_add(sum->period, record->sample.period);
    return sum->metric;
}

void metrics_report(struct metrics *metrics)
{
    struct profile *profile = metrics->profile;
    catch_up(metrics);
    for (size_t i = 0; i < metrics->events.count; i++) {
        const struct event_sum *sum = &metrics->events.items[i];
        const string_id name = profile_string(profile, metrics->info->events.items[i].name);
        vector_push(&profile->events, (struct event_count){name, sum->samples, sum->period});
    }
}

void metrics_free(struct metrics *metrics)
{
    vector_free(&metrics->events);
}
