#include "cli/summary.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/message.h"
#include "findings/wording.h"
#include "views/quality/digest.h"

enum { WARNINGS_LISTED = 15 };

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
    if (metric->counts_samples && !text_equal(unit, "samples"))
        text_append(&line, ", %" PRIu64 " sample%s", coverage->samples, coverage->samples == 1 ? "" : "s");
    text_append(&line, ", %.1f%% named", coverage_percent(coverage));
    vector_each (finding, &outcome->findings)
        if (finding->code == FINDING_CALLER_INJECTED && !finding->is_of_base)
            text_append(&line, "; %s", finding_sentence(finding, arena));
    message("%s", line.items);
    vector_free(&line);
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
    struct findings digest = {0};
    digest_findings(
        (struct digest_request){outcome_series(outcome), &outcome->coverage, &outcome->findings, verbose},
        &digest, &arena);
    print_warnings(&digest, verbose ? SIZE_MAX : WARNINGS_LISTED, &arena);
    print_warnings(&outcome->notes, SIZE_MAX, &arena);
    findings_free(&digest);
    arena_free(&arena);
}
