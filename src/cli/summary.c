#include "cli/summary.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/message.h"
#include "views/findings.h"
#include "views/wording.h"

enum { MODULES_LISTED = 3, WARNINGS_LISTED = 12 };
#define LISTED_ABOVE_PERCENT 0.5

static double percent_of_weight(const struct outcome *outcome, uint64_t weight)
{
    return outcome->coverage.weight ? 100.0 * (double)weight / (double)outcome->coverage.weight : 0;
}

static void print_headline(const struct outcome *outcome, struct arena *arena)
{
    const struct profile *profile = outcome->profile;
    const struct metric *metric = &profile->metrics.items[outcome->view.metric];
    const char *unit = view_unit(&outcome->view, profile, outcome->view.metric);
    const struct coverage *coverage = &outcome->coverage;
    char_vector line = {0};
    text_append(&line, "%s:", profile_text(profile, metric->event ? metric->event : metric->name));
    if (text_equal(unit, "nanoseconds"))
        text_append(&line, " %s", text_duration((double)coverage->weight).text);
    else
        text_append(&line, " %" PRIu64 " %s", coverage->weight, text_equal(unit, "count") ? "in all" : unit);
    if (metric->counts_samples && outcome->view.weight != WEIGHT_SAMPLES)
        text_append(&line, ", %" PRIu64 " sample%s", coverage->samples, coverage->samples == 1 ? "" : "s");
    text_append(&line, ", %.1f%% named", coverage_percent(coverage));
    vector_each (finding, &outcome->findings)
        if (finding->code == FINDING_CALLER_INJECTED && !finding->is_of_base)
            text_append(&line, "; %s", finding_sentence(finding, arena));
    message("%s", line.items);
    vector_free(&line);
}

static int compare_more_obscured_first(const void *a, const void *b)
{
    const struct module_coverage *left = a, *right = b;
    return left->obscured != right->obscured ? COMPARE(right->obscured, left->obscured)
                                             : COMPARE(left->module, right->module);
}

static void print_unnamed(const struct outcome *outcome, bool verbose, struct arena *arena)
{
    VECTOR(struct module_coverage) unnamed = {0};
    vector_each (module, &outcome->coverage.modules)
        if (module->obscured &&
            (verbose || percent_of_weight(outcome, module->obscured) >= LISTED_ABOVE_PERCENT))
            vector_push(&unnamed, *module);
    vector_sort(&unnamed, compare_more_obscured_first);
    for (size_t i = 0; i < unnamed.count && (verbose || i < MODULES_LISTED); i++) {
        const struct finding finding =
            finding_of_unnamed(outcome->profile, &outcome->coverage, &unnamed.items[i], arena);
        message("%s", finding_sentence(&finding, arena));
    }
    vector_free(&unnamed);
}

static void print_warnings(const struct findings *findings, size_t most, struct arena *arena)
{
    string_vector warnings = {0};
    findings_warnings(findings, &warnings, arena);
    for (size_t i = 0; i < MIN(warnings.count, most); i++)
        message("%s", warnings.items[i]);
    if (warnings.count > most)
        message("%zu more warnings; -v prints them", warnings.count - most);
    vector_free(&warnings);
}

void summary_print(const struct outcome *outcome, bool verbose)
{
    struct arena arena = {0};
    print_headline(outcome, &arena);
    print_unnamed(outcome, verbose, &arena);
    print_warnings(&outcome->findings, verbose ? SIZE_MAX : WARNINGS_LISTED, &arena);
    print_warnings(&outcome->notes, SIZE_MAX, &arena);
    arena_free(&arena);
}
