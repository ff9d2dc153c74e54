#include "pipeline/gates.h"

#include <inttypes.h>

#include "views/compare.h"
#include "views/costs.h"

enum { FUNCTIONS_NAMED = 10 };

#define FAIL_GATE(outcome, ...)                                                                              \
    vector_push(&(outcome)->failed_gates, arena_format(&(outcome)->arena, __VA_ARGS__))

static void check_whole(struct outcome *outcome, const struct profile *profile, const char *name)
{
    const uint64_t lost = findings_sum(&profile->findings, FINDING_LOST, FINDING_LOST, false);
    if (findings_have_damage(&profile->findings, false))
        FAIL_GATE(outcome, "--strict: the %s is cut short or damaged", name);
    if (lost)
        FAIL_GATE(outcome, "--strict: the %s lost %" PRIu64 " samples or records", name, lost);
}

static void describe_growth(struct outcome *outcome, const struct growth *growth, uint64_t whole)
{
    const struct profile *profile = outcome->profile;
    const char *unit = view_unit(&outcome->view, profile, outcome->view.metric);
    AUTO_FREE char *share =
        whole ? string_format("by %.2f%% of the base",
                              100.0 * (double)(growth->after - growth->before) / (double)whole)
              : string_format("over an empty base");
    FAIL_GATE(outcome, "%s grew %s: %s %s from %s to %s", growth->function, share,
              growth->is_self ? "self" : "total",
              profile_text(profile, profile->metrics.items[outcome->view.metric].name),
              weight_text(unit, growth->before).text, weight_text(unit, growth->after).text);
}

static void check_growth(struct outcome *outcome, double percent)
{
    const struct series now = outcome_series(outcome), base = series_in(outcome->base, now);
    struct growths growths = growths_find(now, base, outcome->view.weight, percent);
    const size_t count = growths.all.count;
    const uint64_t whole = series_whole(base, outcome->view.weight);
    for (size_t i = 0; i < MIN(count, FUNCTIONS_NAMED); i++)
        describe_growth(outcome, &growths.all.items[i], whole);
    if (count > FUNCTIONS_NAMED)
        FAIL_GATE(outcome, "%zu more grew too much; the report shows them", count - FUNCTIONS_NAMED);
    if (!count)
        findings_add(&outcome->notes,
                     (struct finding){.code = FINDING_NO_GROWTH,
                                      .detail = arena_format(&outcome->arena, "%g", percent)});
    growths_free(&growths);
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
    if (gates->fail_above_percent >= 0)
        check_growth(outcome, gates->fail_above_percent);
}
