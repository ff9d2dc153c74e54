#include "cli/convert.h"

#include "base/text.h"
#include "cli/message.h"
#include "cli/progress_line.h"
#include "cli/targets.h"
#include "pipeline/load.h"
#include "pipeline/publish.h"
#include "views/compare.h"
#include "views/metric_choice.h"

static bool choose_view(const struct options *options, const struct profile *profile, struct view *view,
                        struct error *error)
{
    *view = options->view;
    if (!metric_choose(profile, options->event, &view->metric, error))
        return false;
    const struct metric *metric = &profile->metrics.items[view->metric];
    const char *name = profile_text(profile, metric->name);
    if (view->weight == WEIGHT_SAMPLES && !metric->counts_samples)
        return FAIL(error, "--weight samples: %s has no count of samples", name);
    view->base_metric = compare_base_metric(profile, view->metric);
    if (options->base && view->base_metric == NO_ID)
        return FAIL(error, "%s has no metric %s to compare with; choose another with -e", options->base,
                    name);
    return true;
}

static bool writes_to_terminal(const struct options *options)
{
    vector_each (target, &options->targets)
        if (target_is_terminal(target))
            return true;
    return false;
}

static void print_outcome(const struct options *options, const struct summary *summary,
                          const struct progress *progress)
{
    if (!options->quiet)
        summary_print(summary, options->verbose);
    if (options->verbose)
        vector_each (stage, &progress->finished)
            message("%s took %s", stage->name, text_duration((double)stage->elapsed_ns).text);
    vector_each (failure, &summary->failed_gates.warnings)
        message("%s", *failure);
}

enum exit_status convert(const struct options *options)
{
    struct error error;
    if (!targets_check_writable(options, &error)) {
        message("%s", error.message);
        return STATUS_FAILED;
    }
    struct workers *workers = workers_new(options->jobs);
    struct progress progress = {0};
    struct progress_line *line = options->quiet ? NULL : progress_line_start(&progress);
    struct profile *profile = load_profile(options, workers, &progress, &error);
    struct summary summary = {profile};
    bool ok = profile && choose_view(options, profile, &summary.view, &error);
    if (writes_to_terminal(options)) {
        progress_line_stop(line);
        line = NULL;
    }
    if (ok) {
        progress_stage(&progress, "writing");
        ok = publish(options, &summary, workers, &error);
    }
    progress_line_stop(line);
    progress_stage(&progress, NULL);
    if (ok)
        print_outcome(options, &summary, &progress);
    else
        message("%s", error.message);

    const bool gate_failed = summary.failed_gates.warnings.count > 0;
    summary_free(&summary);
    profile_free(profile);
    progress_free(&progress);
    workers_free(workers);
    return !ok ? STATUS_FAILED : gate_failed ? STATUS_GATE_FAILED : STATUS_CONVERTED;
}
