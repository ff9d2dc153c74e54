#include "pipeline/select.h"

#include "views/metric_choice.h"

static bool filter_profile(const struct filter *filter, struct outcome *outcome, struct error *error)
{
    if (filter_keeps_all(filter) || !outcome->profile->totals.count)
        return true;
    struct profile *whole = outcome->profile;
    outcome->profile = profile_filter(whole, filter);
    if (!outcome->profile->totals.count)
        filter_explain(whole, filter, error);
    profile_free(whole);
    return outcome->profile->totals.count;
}

/* Process and thread ids mean nothing in another run. */
static void filter_base(struct filter filter, struct outcome *outcome)
{
    filter.pids.count = filter.tids.count = 0;
    if (!outcome->base || filter_keeps_all(&filter))
        return;
    struct profile *whole = outcome->base;
    outcome->base = profile_filter(whole, &filter);
    if (whole->totals.count && !outcome->base->totals.count)
        findings_add(&outcome->notes, (struct finding){.code = FINDING_BASE_FILTERED_AWAY});
    profile_free(whole);
}

bool select_samples(const struct job *job, struct outcome *outcome, struct error *error)
{
    outcome->view = job->view;
    if (!filter_profile(&job->filter, outcome, error) ||
        !metric_choose(outcome->profile, job->event, &outcome->view.metric, error))
        return false;
    filter_base(job->filter, outcome);
    const struct metric *metric = &outcome->profile->metrics.items[outcome->view.metric];
    return outcome->view.weight != WEIGHT_SAMPLES || metric->counts_samples ||
           FAIL(error, "--weight samples: %s has no count of samples",
                profile_text(outcome->profile, metric->name));
}
