#include "pipeline/outcome.h"

#include <err.h>

#include "profile/validate.h"

void job_validate(const struct job *job, const struct profile *profile, const struct profile *base)
{
    struct error error;
    if (job->validates &&
        ((profile && !profile_validate(profile, &error)) || (base && !profile_validate(base, &error)))) {
        warnx("%s", error.message);
        abort();
    }
}

void outcome_free(struct outcome *outcome)
{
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
