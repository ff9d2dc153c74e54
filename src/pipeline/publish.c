#include "pipeline/publish.h"

#include "base/text.h"
#include "pipeline/gates.h"
#include "pipeline/summary_json.h"
#include "pipeline/write_request.h"
#include "views/metric_choice.h"
#include "views/quality/digest.h"
#include "views/quality/fold.h"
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

/* What the summary will take of the screen: its headline, and its warnings as they are folded. */
static unsigned summary_lines(const struct outcome *outcome, unsigned columns)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(findings_free) struct findings digest = outcome_digest(outcome, outcome->notes.count, &arena);
    AUTO_FREE string_vector sentences = {0};
    vector_push(&sentences, outcome_headline(outcome, &arena));
    findings_fold(&digest, &sentences, &arena);
    size_t lines = 0;
    vector_each (sentence, &sentences)
        lines += (strlen("perfconv: ") + text_columns(*sentence) + columns - 1) / columns;
    return (unsigned)lines;
}

static bool write_target(struct publisher *publisher, const struct target *target)
{
    struct outcome *outcome = publisher->outcome;
    struct full_request full;
    request_init(&full, publisher->job, publisher->workshop, outcome, target->terminal);
    if (target->writer->shows_findings) {
        task_wait(publisher->workshop->workers, &publisher->measuring);
        request_add_findings(&full, outcome, publisher->early_notes);
    }
    if (target->writer->one_metric && !publisher->job->event)
        note_metrics_left_out(outcome, target->writer);
    struct terminal *terminal = &full.request.terminal;
    if (target->writer->shows_findings && terminal->has_summary) {
        const unsigned taken = summary_lines(outcome, terminal->columns);
        terminal->lines -= MIN(terminal->lines, taken);
    }
    struct output *output = open_output(publisher, target);
    const bool ok = output && target->writer->write(&full.request, output, publisher->error) &&
                    output_finish(output, publisher->error);
    request_free(&full);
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
    AUTO_FREE VECTOR(struct destination *) destinations = {0};
    vector_each (draft, drafts)
        vector_push(&destinations, output_destination(*draft));
    const bool ok = commits && destinations_commit(destinations.items, destinations.count, error);
    if (workshop->guard_file)
        workshop->guard_file(NULL);
    vector_each (draft, drafts)
        output_free(*draft);
    vector_free(drafts);
    return ok;
}
