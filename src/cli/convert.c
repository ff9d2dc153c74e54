#include "cli/convert.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/message.h"
#include "cli/progress_line.h"
#include "cli/record_run.h"
#include "cli/repeat.h"
#include "cli/rescue.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/targets.h"
#include "pipeline/pipeline.h"
#include "pipeline/write_request.h"
#include "profile/wall.h"
#include "terminal/browser.h"

static bool check_reads_no_terminal(const struct job *job, struct error *error)
{
    return !job_readings_of(job, "-") || !isatty(STDIN_FILENO) ||
           FAIL(error, "standard input: it is a terminal; pipe a recording in, as in perf record -o - ./app "
                       "| perfconv -");
}

static bool reads_from_pipe(const struct job *job)
{
    struct stat status;
    vector_each (input, &job->inputs)
        if (text_equal(*input, "-"))
            return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
    return false;
}

static bool start_input(const struct options *options, struct live_recording *live, struct progress *progress,
                        struct outcome *outcome, struct error *error)
{
    if (options->records)
        return live_recording_check(options, error) &&
               (repeat_is_wanted(options) ? repeat_record(options, live, progress, outcome, error)
                                          : live_recording_start(live, options, error));
    signals_install(reads_from_pipe(&options->job));
    return check_reads_no_terminal(&options->job, error);
}

static bool writes_to_terminal(const struct job *job)
{
    vector_each (target, &job->targets)
        if (target->terminal.columns)
            return true;
    return false;
}

static void tell_program_failure(const struct live_recording *live)
{
    if (live_program_failure(live))
        message("%s %s", live->program, live_program_failure(live));
}

static enum summary_length summary_length(const struct options *options)
{
    if (options->verbose)
        return SUMMARY_VERBOSE;
    vector_each (target, &options->job.targets)
        if (target->terminal.has_summary && target->writer->shows_findings)
            return SUMMARY_FOLDED;
    return SUMMARY_USUAL;
}

static bool browse_outcome(const struct options *options, const struct workshop *workshop,
                           struct outcome *outcome, struct error *error)
{
    /* It is among the metrics to choose from, though no output has asked for it. */
    if (!outcome->base)
        profile_add_wall(outcome->profile);
    struct full_request full;
    request_init(&full, &options->job, workshop, outcome, describe_terminal());
    request_add_findings(&full, outcome, outcome->notes.count);
    const bool ok = browse(&full.request, &options->invocation, error);
    request_free(&full);
    return ok;
}

static void print_outcome(const struct options *options, const struct outcome *outcome,
                          const struct progress *progress, const struct live_recording *live)
{
    if (!options->quiet)
        summary_print(outcome, summary_length(options));
    if (options->verbose)
        vector_each (stage, &progress->finished)
            message("%s took %s", stage->name, text_duration((double)stage->elapsed_ns).text);
    vector_each (failure, &outcome->failed_gates)
        message("%s", *failure);
    /* Otherwise the summary has said it. */
    if (options->quiet)
        tell_program_failure(live);
}

static bool run_with_progress(const struct options *options, struct live_recording *live,
                              struct progress *progress, struct outcome *outcome, struct error *error)
{
    const struct job *job = &options->job;
    const struct workshop workshop = {workers_new(options->jobs), progress, signals_guard_file};
    /* A recorded program has the terminal to itself. */
    struct progress_line *line =
        options->quiet || options->record.command.count ? NULL : progress_line_start(progress);
    bool ok = prepare(job, &workshop, outcome, error);
    if (options->records && !repeat_is_wanted(options))
        ok = live_recording_finish(live, &workshop, ok, outcome, error);
    if (writes_to_terminal(job)) {
        progress_line_stop(line);
        line = NULL;
    }
    draft_vector drafts = {0};
    if (ok) {
        progress_stage(progress, "writing");
        ok = publish_drafts(job, &workshop, outcome, &drafts, error);
    }
    progress_line_stop(line);
    progress_stage(progress, NULL);
    /* The summary is worded first: once files are replaced, it is too late to run out of memory. */
    messages_hold();
    if (ok)
        print_outcome(options, outcome, progress, live);
    ok = publish_finish(&drafts, ok, &workshop, error);
    messages_release(ok);
    ok = ok && (!job->browses || browse_outcome(options, &workshop, outcome, error));
    workers_free(workshop.workers);
    return ok;
}

enum exit_status convert(const struct options *options)
{
    struct error error;
    AUTO(progress_free) struct progress progress = {0};
    AUTO(outcome_free) struct outcome outcome = {0};
    struct live_recording live = {0};
    const bool ok = targets_check_writable(&options->job, &error) &&
                    start_input(options, &live, &progress, &outcome, &error) &&
                    run_with_progress(options, &live, &progress, &outcome, &error);
    if (!ok) {
        message("%s", error.message);
        tell_program_failure(&live);
        if (*live.result.left_running.message)
            message("the command left %s running in the background%s", live.result.left_running.message,
                    options->record.duration_ns ? "" : "; add --duration SECONDS to record that too");
        if (options->records)
            rescue_write(&outcome);
    }
    const bool gate_failed = outcome.failed_gates.count > 0;
    return !ok                           ? STATUS_FAILED
           : live_program_failure(&live) ? STATUS_COMMAND_FAILED
           : gate_failed                 ? STATUS_GATE_FAILED
                                         : STATUS_CONVERTED;
}
