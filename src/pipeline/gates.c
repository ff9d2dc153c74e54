#include "pipeline/gates.h"

#include <inttypes.h>

#define FAIL_GATE(outcome, ...)                                                                              \
    vector_push(&(outcome)->failed_gates, arena_format(&(outcome)->arena, __VA_ARGS__))

static void check_whole(struct outcome *outcome, const struct profile *profile, const char *name)
{
    const uint64_t lost = findings_count(&profile->findings, FINDING_LOST);
    if (findings_have_damage(&profile->findings))
        FAIL_GATE(outcome, "--strict: the %s is cut short or damaged", name);
    if (lost)
        FAIL_GATE(outcome, "--strict: the %s lost %" PRIu64 " samples or records", name, lost);
}

static void check_growth(struct outcome *outcome)
{
    const struct comparison *comparison = &outcome->comparison;
    const struct growths *growths = &comparison->growths;
    const char *flaw = comparison_flaw(comparison, &outcome->arena);
    vector_each (culprit, &growths->culprits)
        vector_push(&outcome->failed_gates, culprit->sentence);
    if (growths->culprits.count)
        FAIL_GATE(outcome, "%s path: %s", growths->culprits.count > 1 ? "the first one's" : "its",
                  growths->path);
    if (flaw)
        FAIL_GATE(outcome, "--fail-above: %s, so a part of its cost may be missing; record it again", flaw);
    else if (!growths->culprits.count)
        findings_add(&outcome->notes,
                     (struct finding){.code = FINDING_NO_GROWTH,
                                      .detail = arena_format(&outcome->arena, "%g", comparison->percent)});
    vector_each (remark, &growths->remarks)
        findings_add(&outcome->notes, (struct finding){.code = FINDING_GATE_REMARK, .detail = *remark});
}

void gates_check(const struct gates *gates, struct outcome *outcome)
{
    if (gates->strict)
        check_whole(outcome, outcome->profile, "recording");
    if (gates->strict && outcome->base)
        check_whole(outcome, outcome->base, "base");
    const double named_percent = coverage_percent(&outcome->coverage);
    if (named_percent < gates->min_symbolized_percent)
        FAIL_GATE(outcome, "--min-symbolized: %.2f%% of the weight has a name, which is less than %g%%",
                  named_percent, gates->min_symbolized_percent);
    if (outcome->comparison.has_gate)
        check_growth(outcome);
}
