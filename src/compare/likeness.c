#include "compare/likeness.h"

#include "views/costs/costs.h"

/* At a fixed frequency, the period of an event other than a clock follows the program. */
#define NOTABLE_CLOCK_RATIO 1.1
#define NOTABLE_EVENT_RATIO 1.9

static void note(struct findings *differences, const char *option, const char *prefix, const char *in_base,
                 const char *now)
{
    AUTO_FREE char *detail = string_format("%s%s instead of %s", prefix, in_base, now);
    findings_add(differences, (struct finding){option, detail, .code = FINDING_BASE_RECORDED_OTHERWISE});
}

static uint64_t mean_period(struct series series)
{
    const struct total sum = profile_sum(series.profile, series.metric);
    return series.profile->metrics.items[series.metric].kind == METRIC_SAMPLED && sum.samples
               ? sum.weight / sum.samples
               : 0;
}

void likeness_check(struct series now, struct series base, struct findings *differences)
{
    static const char *const sources[] = {[STACKS_NONE] = "no call graph",
                                          [STACKS_FP] = "frame pointers",
                                          [STACKS_DWARF] = "DWARF unwinding",
                                          [STACKS_LBR] = "LBR"};
    const struct metric *ours = &now.profile->metrics.items[now.metric],
                        *theirs = &base.profile->metrics.items[base.metric];
    if (ours->stacks && theirs->stacks && ours->stacks != theirs->stacks)
        note(differences, "--call-graph", "", sources[theirs->stacks], sources[ours->stacks]);

    const char *event = profile_text(now.profile, ours->event),
               *base_event = profile_text(base.profile, theirs->event);
    if (!text_equal(event, base_event))
        note(differences, "-e", "the event ", base_event, event);

    const char *unit = profile_text(now.profile, ours->unit);
    const uint64_t period = mean_period(now), base_period = mean_period(base);
    const double notable = text_equal(unit, "nanoseconds") ? NOTABLE_CLOCK_RATIO : NOTABLE_EVENT_RATIO;
    if (period && base_period &&
        (double)MAX(period, base_period) > notable * (double)MIN(period, base_period))
        note(differences, "rate (-F)", "a sample every ", weight_text(unit, base_period).text,
             weight_text(unit, period).text);
}
