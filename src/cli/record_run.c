#include "cli/record_run.h"

#include <errno.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/signals.h"
#include "pipeline/load.h"

static void tell(const char *line)
{
    message("%s", line);
}

bool live_recording_start(struct live_recording *live, const struct options *options, struct error *error)
{
    const struct job *job = &options->job;
    struct record_request request = options->record;
    request.tell = options->verbose ? tell : NULL;
    live->program = request.command.count ? request.command.items[0] : NULL;
    /* A mistyped path must not cost a recording. */
    if (job->base && access(job->base, R_OK) != 0)
        return FAIL(error, "%s: %s", job->base, strerror(errno));
    if (!load_check_paths(job, error) || !recorder_start(&live->recorder, &request, error))
        return false;
    signals_install(false);
    signals_divert(&live->recorder);
    if (!live->program && !request.duration_ns && !options->quiet)
        message("recording; Ctrl-C ends it");
    recorder_begin(&live->recorder);
    return true;
}

bool live_recording_finish(struct live_recording *live, struct outcome *outcome, struct error *error)
{
    signals_divert(NULL);
    live->result = recorder_finish(&live->recorder);
    if (*live->result.refusal.message) {
        *error = live->result.refusal;
        return false;
    }
    if (outcome && *live->result.perf_failure.message)
        findings_add(
            &outcome->profile->findings,
            (struct finding){.code = FINDING_INCOMPLETE, .detail = live->result.perf_failure.message});
    if (outcome && live_program_failure(live))
        findings_add(&outcome->notes, (struct finding){.code = FINDING_COMMAND_FAILED,
                                                       .subject = live->program,
                                                       .detail = live_program_failure(live)});
    return outcome != NULL;
}
