#include "views/metric_choice.h"

#include "base/text.h"
#include "profile/wall.h"

enum match { MATCH_NAME, MATCH_EVENT, MATCH_BASE_NAME, MATCH_KINDS };

static bool *metrics_in_use(const struct profile *profile)
{
    bool *in_use = memory_new(profile->metrics.count, sizeof *in_use);
    vector_each (total, &profile->totals)
        in_use[total->metric] = true;
    return in_use;
}

char *metric_list(const struct profile *profile, metric_id except)
{
    AUTO_FREE bool *in_use = metrics_in_use(profile);
    char_vector list = {0};
    for (metric_id id = 0; id < profile->metrics.count; id++)
        if (in_use[id] && id != except)
            text_append(&list, "%s%s", list.count ? ", " : "",
                        profile_text(profile, profile->metrics.items[id].name));
    return list.items;
}

/* Whether `wanted` is a whole part of the name: "cycles" of "cpu_core/cycles/u", or "sched_switch" of a
 * tracepoint. */
static bool has_base_name(const char *name, const char *wanted)
{
    const size_t length = strlen(wanted);
    for (const char *at = name; length && (at = strstr(at, wanted)); at++)
        if ((at == name || at[-1] == '/' || at[-1] == ':') && strchr(":/,", at[length]))
            return true;
    return false;
}

static bool matches(const struct profile *profile, const struct metric *metric, const char *wanted,
                    enum match match)
{
    const char *name = profile_text(profile, metric->name), *event = profile_text(profile, metric->event);
    if (match != MATCH_BASE_NAME)
        return text_equal(match == MATCH_NAME ? name : event, wanted);
    /* Time asleep has two sources, and a script should not need to know which one was recorded. */
    if (text_equal(wanted, "off-cpu") || text_equal(wanted, "offcpu-time"))
        return metric->kind == METRIC_OFF_CPU;
    /* Go's profiles have CPU time too, under no event's name. */
    if (text_equal(wanted, "cpu-clock") && text_equal(name, "cpu") && text_equal(name, event))
        return true;
    return has_base_name(name, wanted) || has_base_name(event, wanted);
}

/* NULL for a metric that is simply an event. */
static const char *flags_that_record(const char *metric)
{
    if (text_equal(metric, WALL_METRIC))
        return "perf record -g -e cpu-clock -e context-switches/period=1/ --switch-events";
    return text_equal(metric, "off-cpu") ? "perf record -g -e context-switches -c 1 --switch-events" : NULL;
}

bool metric_choose(const struct profile *profile, const char *wanted, metric_id *metric, struct error *error)
{
    AUTO_FREE bool *in_use = metrics_in_use(profile);
    size_t found = 0;
    for (enum match match = MATCH_NAME; match < MATCH_KINDS && !found; match++) {
        for (metric_id id = 0; id < profile->metrics.count; id++) {
            const struct metric *candidate = &profile->metrics.items[id];
            const bool fits = wanted ? matches(profile, candidate, wanted, match) : in_use[id] && !found;
            if (fits && found++ == 0)
                *metric = id;
        }
    }
    if (found == 1 && in_use[*metric])
        return true;
    AUTO_FREE char *list = metric_list(profile, NO_ID);
    if (!list)
        return FAIL(error, "the profile has no samples");
    if (found <= 1 && flags_that_record(wanted))
        return FAIL(error, "-e %s needs a recording made with %s; or choose one of: %s", wanted,
                    flags_that_record(wanted), list);
    const char *cause = found == 0   ? "matches no metric"
                        : found == 1 ? "has no samples"
                                     : "matches several metrics";
    return FAIL(error, "-e %s %s; choose one of: %s", wanted, cause, list);
}
