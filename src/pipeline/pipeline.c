#include "pipeline/pipeline.h"

#include "compare/likeness.h"
#include "io/file.h"
#include "pipeline/load.h"
#include "pipeline/select.h"
#include "profile/scale.h"
#include "views/quality/shown_findings.h"

static bool compare(const struct job *job, struct outcome *outcome, struct error *error)
{
    const struct series base = series_in(outcome->base, outcome_series(outcome));
    if (job_compares(job) && !series_exists(base))
        return FAIL(
            error, "%s has no metric %s to compare with; choose another with -e",
            job->base ? job->base : "the base",
            profile_text(outcome->profile, outcome->profile->metrics.items[outcome->view.metric].name));
    /* Before scaling, while its counts are still of real samples. */
    if (series_exists(base))
        findings_shown(base, true, &outcome->base_findings);
    struct comparison *comparison = &outcome->comparison;
    if (job->base)
        likeness_check(outcome_series(outcome), base, &comparison->differences);
    findings_add_all(&outcome->notes, &comparison->differences);
    comparison->base.name = job->base ? path_base_name(job->base) : NULL;
    if (job->normalize) {
        const uint64_t before = series_exists(base) ? series_whole(base, outcome->view.weight) : 0;
        const uint64_t now = series_whole(outcome_series(outcome), outcome->view.weight);
        comparison->base.scale = before ? (double)now / (double)before : 0;
        profile_scale_to(outcome->base, outcome->profile);
        job_validate(job, NULL, outcome->base);
    }
    comparison->gate_percent = job->gates.fail_above_percent;
    comparison->has_gate = comparison->gate_percent >= 0;
    if (comparison->has_gate)
        comparison->growths =
            growths_find(outcome_series(outcome), base, outcome->view.weight, comparison->gate_percent);
    return true;
}

bool prepare(const struct job *job, const struct workshop *workshop, struct outcome *outcome,
             struct error *error)
{
    if (!load(job, workshop, outcome, error))
        return false;
    job_validate(job, outcome->profile, outcome->base);
    if (!select_samples(job, outcome, error))
        return false;
    job_validate(job, outcome->profile, outcome->base);
    return compare(job, outcome, error);
}
