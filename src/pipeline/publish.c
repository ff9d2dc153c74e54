#include "pipeline/publish.h"

#include <sys/stat.h>

#include "base/text.h"
#include "findings/wording.h"
#include "io/file.h"
#include "pipeline/gates.h"
#include "pipeline/module_code.h"
#include "pipeline/summary_json.h"
#include "views/metric_choice.h"
#include "views/quality/digest.h"
#include "views/quality/shown_findings.h"

struct publisher {
    const struct job *job;
    struct outcome *outcome;
    const struct workshop *workshop;
    draft_vector *drafts;
    struct task measuring; /* beside the writers that need not wait for it */
    size_t early_notes;    /* those that are of the profile, and of no one output */
    struct error *error;
};

static struct output *open_output(struct publisher *publisher, const struct target *target)
{
    const struct output_options options = {target->gzip, target->in_place, publisher->workshop->workers};
    struct output *output = output_open(target->path, options, publisher->error);
    if (!output)
        return NULL;
    vector_push(publisher->drafts, output);
    if (*output_destination(output)->draft_path && publisher->workshop->guard_file)
        publisher->workshop->guard_file(output_destination(output)->draft_path);
    return output;
}

static void note_metrics_left_out(struct outcome *outcome, const struct writer *writer)
{
    const struct profile *profile = outcome->profile;
    AUTO_FREE char *others = metric_list(profile, outcome->view.metric);
    if (!others)
        return;
    AUTO_FREE char *choice = string_format(
        "%s, not by %s", profile_text(profile, profile->metrics.items[outcome->view.metric].name), others);
    findings_add(
        &outcome->notes,
        (struct finding){.code = FINDING_METRICS_LEFT_OUT, .subject = writer->name, .detail = choice});
}

/* Since 1970, the earliest; 0 if none is a file. */
static int64_t inputs_written_ns(const struct job *job)
{
    int64_t earliest_ns = INT64_MAX;
    struct stat status;
    vector_each (input, &job->inputs)
        if (stat(*input, &status) == 0 && !S_ISFIFO(status.st_mode))
            earliest_ns = MIN(earliest_ns, file_time_ns(status.st_mtim));
    return earliest_ns == INT64_MAX ? 0 : earliest_ns;
}

/* Whoever is sent an output does not see what the conversion printed. */
static void list_cautions(struct publisher *publisher, string_vector *cautions)
{
    struct outcome *outcome = publisher->outcome;
    struct findings digest = {0};
    digest_findings((struct digest_request){outcome_series(outcome), &outcome->coverage, &outcome->findings},
                    &digest, &outcome->arena);
    for (size_t note = 0; note < publisher->early_notes; note++)
        findings_add(&digest, outcome->notes.items[note]);
    findings_warnings(&digest, cautions, &outcome->arena);
    findings_free(&digest);
}

static bool write_target(struct publisher *publisher, const struct target *target)
{
    const struct job *job = publisher->job;
    const struct module_code code =
        module_code_of(job, publisher->workshop->workers, publisher->outcome->has_archive);
    string_vector cautions = {0};
    const struct write_request request = {
        .profile = publisher->outcome->profile,
        .view = publisher->outcome->view,
        .base = series_in(publisher->outcome->base, outcome_series(publisher->outcome)),
        .findings = target->writer->shows_findings ? &publisher->outcome->findings : NULL,
        .coverage = target->writer->shows_findings ? &publisher->outcome->coverage : NULL,
        .cautions = &cautions,
        .runs = publisher->outcome->runs[AFTER],
        .report = job->report,
        .resolution_ns = job->resolution_ns,
        .timestamps = job->timestamps,
        .comparison = &publisher->outcome->comparison,
        .sources = &(struct source_search){job->source_dirs, inputs_written_ns(job)},
        .embeds_source = job->embeds_source,
        .code = &code.source,
        .program = {job->program, program_build_id(job)},
        .terminal = target->terminal,
        .workers = publisher->workshop->workers,
        .notes = &publisher->outcome->notes,
    };
    if (request.findings) {
        task_wait(request.workers, &publisher->measuring);
        list_cautions(publisher, &cautions);
    }
    if (target->writer->one_metric && !publisher->job->event)
        note_metrics_left_out(publisher->outcome, target->writer);
    struct output *output = open_output(publisher, target);
    const bool ok = output && target->writer->write(&request, output, publisher->error) &&
                    output_finish(output, publisher->error);
    vector_free(&cautions);
    return ok;
}

static bool write_summary(struct publisher *publisher, const char *path)
{
    struct output *output =
        open_output(publisher, &(struct target){.path = path, .gzip = text_ends_with(path, ".gz")});
    if (!output)
        return false;
    summary_write_json(publisher->outcome, output);
    return output_finish(output, publisher->error);
}

static void measure(void *argument)
{
    struct outcome *outcome = argument;
    findings_shown(outcome_series(outcome), false, &outcome->findings);
    findings_add(&outcome->findings, digest_unnamed_lead(outcome_series(outcome), outcome->view.weight));
    findings_add_all(&outcome->findings, &outcome->base_findings);
    outcome->coverage = coverage_measure(outcome->profile, &outcome->view);
}

bool publish_drafts(const struct job *job, const struct workshop *workshop, struct outcome *outcome,
                    draft_vector *drafts, struct error *error)
{
    struct workers *workers = workshop->workers;
    struct publisher publisher = {
        job, outcome, workshop, drafts, .early_notes = outcome->notes.count, .error = error};
    task_start(workers, &publisher.measuring, measure, outcome);
    bool ok = true;
    vector_each (target, &job->targets)
        ok = ok && write_target(&publisher, target);
    task_wait(workers, &publisher.measuring);
    gates_check(&job->gates, outcome);
    return ok && (!job->summary_path || write_summary(&publisher, job->summary_path));
}

bool publish_finish(draft_vector *drafts, bool commits, const struct workshop *workshop, struct error *error)
{
    VECTOR(struct destination *) destinations = {0};
    vector_each (draft, drafts)
        vector_push(&destinations, output_destination(*draft));
    const bool ok = commits && destinations_commit(destinations.items, destinations.count, error);
    vector_free(&destinations);
    if (workshop->guard_file)
        workshop->guard_file(NULL);
    vector_each (draft, drafts)
        output_free(*draft);
    vector_free(drafts);
    return ok;
}
