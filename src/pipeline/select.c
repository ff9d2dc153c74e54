#include "pipeline/select.h"

#include "base/text.h"
#include "pipeline/named_fields.h"
#include "profile/runs.h"
#include "profile/wall.h"

/* What was recorded cannot be had again, so it outlasts all that may yet fail. */
static void retire(const struct job *job, struct outcome *outcome, struct profile *whole)
{
    if (job_records(job) && !outcome->unfiltered)
        outcome->unfiltered = whole;
    else
        profile_free(whole);
}

static bool filter_profile(const struct job *job, struct outcome *outcome, struct error *error)
{
    const struct filter *filter = &job->filter;
    if (filter_keeps_all(filter) || !outcome->profile->totals.count)
        return true;
    struct profile *whole = outcome->profile;
    outcome->profile = profile_filter(whole, filter);
    if (!outcome->profile->totals.count)
        filter_explain(whole, filter, error);
    retire(job, outcome, whole);
    return outcome->profile->totals.count;
}

static bool base_is_an_input(const struct job *job)
{
    vector_each (input, &job->inputs)
        vector_each (base, job_base_paths(job))
            if (text_equal(*input, *base))
                return true;
    return false;
}

/* Process and thread ids mean nothing in another run. */
static void filter_base(const struct job *job, struct outcome *outcome)
{
    struct filter filter = job->filter;
    if (!job->has_base_time || !base_is_an_input(job))
        filter.pids.count = filter.tids.count = 0;
    if (!outcome->base || filter_keeps_all(&filter))
        return;
    struct profile *whole = outcome->base;
    outcome->base = profile_filter(whole, &filter);
    if (whole->totals.count && !outcome->base->totals.count)
        findings_add(&outcome->notes, (struct finding){.code = FINDING_BASE_FILTERED_AWAY});
    profile_free(whole);
}

static void hide_frames(const struct job *job, struct outcome *outcome)
{
    if (hiding_keeps_all(&job->hiding))
        return;
    struct profile *whole = outcome->profile, *base = outcome->base;
    outcome->profile = profile_hide(whole, &job->hiding, &outcome->notes);
    retire(job, outcome, whole);
    outcome->base = base ? profile_hide(base, &job->hiding, NULL) : NULL;
    profile_free(base);
}

/* Any other filter may leave nothing of a run, which is a run all the same. */
static uint32_t count_runs(struct profile *profile, const struct filter *filter)
{
    vector_each (label, &filter->labels)
        if (profile->runs > 1 && text_equal(label->key, RUN_LABEL))
            profile_recount_runs(profile);
    return profile_runs(profile);
}

/* A metric that has fallen to nothing is still the one that the base was about. */
static bool choose_metric(const struct job *job, struct outcome *outcome, struct error *error)
{
    struct series base = {outcome->base};
    if (base.profile && fields_choose_metric(job, base.profile, &base.metric, &(struct error){0})) {
        const struct series now = series_in(outcome->profile, base);
        outcome->view.metric = now.metric;
        if (series_exists(now) && !series_whole(now, WEIGHT_PERIOD))
            return true;
    }
    return fields_choose_metric(job, outcome->profile, &outcome->view.metric, error);
}

bool select_samples(const struct job *job, struct outcome *outcome, struct error *error)
{
    outcome->view = job->view;
    if (job->event && text_equal(job->event, WALL_METRIC)) {
        profile_add_wall(outcome->profile);
        if (outcome->base)
            profile_add_wall(outcome->base);
    }
    if (!fields_check(job, outcome->profile, error) ||
        !breakdown_check(&job->report.breakdown, outcome->profile, error) ||
        !filter_profile(job, outcome, error))
        return false;
    filter_base(job, outcome);
    outcome->runs[BEFORE] = outcome->base ? count_runs(outcome->base, &job->filter) : 0;
    outcome->runs[AFTER] = count_runs(outcome->profile, &job->filter);
    if (!choose_metric(job, outcome, error))
        return false;
    hide_frames(job, outcome);
    const struct metric *metric = &outcome->profile->metrics.items[outcome->view.metric];
    return outcome->view.weight != WEIGHT_SAMPLES || metric->counts_samples ||
           FAIL(error, "--weight samples: %s has no count of samples",
                profile_text(outcome->profile, metric->name));
}
