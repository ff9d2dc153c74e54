#include "pipeline/pipeline.h"

#include "compare/likeness.h"
#include "io/file.h"
#include "pipeline/load.h"
#include "pipeline/select.h"
#include "profile/scale.h"
#include "views/quality/shown_findings.h"

/* Without a gate, growth is told from this share of the base. */
enum { NOTABLE_GROWTH_PERCENT = 1 };

/* A base that came with its input was scaled when that was written. */
static void scale_base(const struct job *job, struct outcome *outcome, struct series base)
{
    const uint32_t *runs = outcome->runs;
    if (job->normalize) {
        const double before = (double)series_whole(base, outcome->view.weight) / runs[BEFORE];
        const double now = (double)series_whole(outcome_series(outcome), outcome->view.weight) / runs[AFTER];
        outcome->comparison.base.scale = before > 0 ? now / before : 0;
        profile_scale_to(outcome->base, outcome->profile);
    } else if (job_compares(job) && runs[BEFORE] != runs[AFTER]) {
        profile_scale_by(outcome->base, (double)runs[AFTER] / runs[BEFORE]);
    }
    job_validate(job, NULL, outcome->base);
}

static bool compare(const struct job *job, struct outcome *outcome, struct error *error)
{
    const struct series now = outcome_series(outcome), base = series_in(outcome->base, now);
    if (!series_exists(base))
        return !job_compares(job) ||
               FAIL(error, "%s has no metric %s to compare with; choose another with -e",
                    job->bases.count == 1 ? job->bases.items[0] : "the base",
                    profile_text(now.profile, now.profile->metrics.items[now.metric].name));
    /* All this before scaling, while the base's counts are still of real samples. */
    findings_shown(base, true, &outcome->base_findings);
    struct comparison *comparison = &outcome->comparison;
    if (job->bases.count || job->records_base)
        likeness_check(now, base, &comparison->differences);
    if (job->inputs.count > 1 && outcome->runs[AFTER] == 1 && outcome->runs[BEFORE] > 1)
        findings_add(&comparison->differences,
                     (struct finding){.code = FINDING_GATE_REMARK,
                                      .detail =
                                          "the inputs were added up, as parts of one run; they count as "
                                          "a run each only if --base is repeated too"});
    findings_add_all(&outcome->notes, &comparison->differences);
    comparison->base.name = job->bases.count == 1 ? path_base_name(job->bases.items[0]) : NULL;
    comparison->noise = (struct noise){.weight = outcome->view.weight, .of_shares = job->normalize};
    noise_observe(&comparison->noise, (struct series[]){base, now}, outcome->runs);
    scale_base(job, outcome, base);
    comparison->has_gate = job->gates.fail_above_percent >= 0;
    comparison->percent = comparison->has_gate ? job->gates.fail_above_percent : NOTABLE_GROWTH_PERCENT;
    comparison->growths = growths_find(&comparison->noise, comparison->percent, comparison->has_gate);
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
