#include "pipeline/outcome.h"

#include <err.h>
#include <inttypes.h>

#include "findings/wording.h"
#include "profile/validate.h"
#include "views/quality/digest.h"

void job_validate(const struct job *job, const struct profile *profile, const struct profile *base)
{
    struct error error;
    if (job->validates &&
        ((profile && !profile_validate(profile, &error)) || (base && !profile_validate(base, &error)))) {
        warnx("%s", error.message);
        abort();
    }
}

const char *outcome_headline(const struct outcome *outcome, struct arena *arena)
{
    const struct profile *profile = outcome->profile;
    const struct metric *metric = &profile->metrics.items[outcome->view.metric];
    const char *unit = view_unit(&outcome->view, profile, outcome->view.metric);
    const struct coverage *coverage = &outcome->coverage;
    AUTO_FREE char_vector line = {0};
    text_append(&line, "%s:", profile_text(profile, metric->event ? metric->event : metric->name));
    if (text_equal(unit, "nanoseconds"))
        text_append(&line, " %s", text_duration((double)coverage->weight).text);
    else
        text_append(&line, " %" PRIu64 " %s", coverage->weight, text_equal(unit, "count") ? "in all" : unit);
    if (metric->counts_samples && !text_equal(unit, "samples"))
        text_append(&line, ", %" PRIu64 " sample%s", coverage->samples, coverage->samples == 1 ? "" : "s");
    if (outcome->runs[AFTER] > 1)
        text_append(&line, " in %u runs", outcome->runs[AFTER]);
    text_append(&line, ", %.1f%% named", coverage_percent(coverage));
    vector_each (finding, &outcome->findings)
        if (finding->code == FINDING_CALLER_INJECTED && !finding->is_of_base)
            text_append(&line, "; %s", finding_sentence(finding, arena));
    return arena_string(arena, line.items);
}

struct findings outcome_digest(const struct outcome *outcome, size_t note_count, struct arena *arena)
{
    struct findings digest = {0};
    digest_findings((struct digest_request){outcome_series(outcome), &outcome->coverage, &outcome->findings},
                    &digest, arena);
    for (size_t note = 0; note < note_count; note++)
        findings_add(&digest, outcome->notes.items[note]);
    return digest;
}

void outcome_free(struct outcome *outcome)
{
    for (enum side side = BEFORE; side < SIDES; side++) {
        vector_each (run, &outcome->recorded[side])
            profile_free(*run);
        vector_free(&outcome->recorded[side]);
    }
    profile_free(outcome->profile);
    profile_free(outcome->base);
    profile_free(outcome->unfiltered);
    findings_free(&outcome->findings);
    findings_free(&outcome->base_findings);
    findings_free(&outcome->notes);
    comparison_free(&outcome->comparison);
    coverage_free(&outcome->coverage);
    vector_free(&outcome->failed_gates);
    arena_free(&outcome->arena);
}
