#include "cli/record_run.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/record_findings.h"
#include "cli/rescue.h"
#include "cli/signals.h"
#include "io/file.h"
#include "pipeline/load.h"
#include "pipeline/select.h"
#include "record/event_list.h"

static void tell(const char *line)
{
    message("%s", line);
}

/* It is read again later. That takes time, but less than a run that was made in vain. */
static bool check_base(const struct options *options, const char *path, struct error *error)
{
    const struct job *job = &options->job;
    const char *event = options->record.event;
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return true;
    struct job alone = job_of_one_input(job, &path);
    alone.event = !job->event && event && event_list_names_metric(event) ? event : job->event;
    AUTO(progress_free) struct progress progress = {0};
    AUTO(outcome_free) struct outcome outcome = {0};
    if (!load(&alone, &(struct workshop){.progress = &progress}, &outcome, error))
        return false;
    if (outcome.base)
        error_format(error, "it is itself a comparison, and cannot be the base of another");
    else if (select_samples(&alone, &outcome, error))
        return true;
    error_prefix(error, path);
    return false;
}

bool live_recording_check(const struct options *options, struct error *error)
{
    const struct job *job = &options->job;
    const long cpu_count = sysconf(_SC_NPROCESSORS_CONF);
    bool has_cpu = !job->read.cpus.count;
    vector_each (cpu, &job->read.cpus)
        has_cpu |= *cpu < cpu_count;
    if (!has_cpu)
        return FAIL(error, "--cpu: this machine's CPUs are 0 to %ld", cpu_count - 1);
    bool ok = load_check_paths(job, error);
    vector_each (base, &job->bases)
        ok = ok && check_base(options, *base, error);
    return ok;
}

static bool open_copy(struct destination *copy, const struct job *job, struct error *error)
{
    if (!job->recording_path) {
        *copy = (struct destination){rescue_needs_copy(job) ? file_open_temporary() : -1, .old_bytes = -1};
        return true;
    }
    if (!destination_open(copy, job->recording_path, false, error))
        return false;
    /* It holds the memory of stacks, so it is for its owner alone, as perf's own files are. */
    if (copy->target)
        fchmod(copy->fd, S_IRUSR | S_IWUSR);
    return true;
}

bool live_recording_start(struct live_recording *live, const struct options *options, struct error *error)
{
    struct record_request request = options->record;
    request.tell = options->verbose ? tell : NULL;
    live->options = options;
    live->program = request.command.count ? request.command.items[0] : NULL;
    const bool is_open = open_copy(&live->copy, &options->job, error);
    request.copy_fd = live->copy.fd;
    if (!is_open || !recorder_start(&live->recorder, &request, error)) {
        destination_close(&live->copy);
        return false;
    }
    signals_install(false);
    signals_divert(&live->recorder);
    if (*live->copy.draft_path)
        signals_guard_file(live->copy.draft_path);
    if (!live->program && !request.duration_ns && !options->quiet)
        message("recording; Ctrl-C ends it");
    recorder_begin(&live->recorder);
    return true;
}

static bool keep_recording(struct live_recording *live, struct error *error)
{
    struct destination *copy = &live->copy;
    if (!live->options->job.recording_path)
        return true;
    const int cause = live->result.copy_errno    ? live->result.copy_errno
                      : destination_finish(copy) ? 0
                                                 : errno;
    return cause ? FAIL(error, "cannot write %s: %s", copy->name, strerror(cause))
                 : destinations_commit(&copy, 1, error);
}

bool live_recording_finish(struct live_recording *live, const struct workshop *workshop, bool is_prepared,
                           struct outcome *outcome, struct error *error)
{
    const struct job *job = &live->options->job;
    /* An output may yet fail, and by then the recorder has taken away the files that name generated code. */
    if (rescue_needs_copy(job))
        rescue_read_copy(job, workshop, live->copy.fd, outcome);
    signals_divert(NULL);
    live->result = recorder_finish(&live->recorder);
    const bool has_run = !*live->result.refusal.message;
    if (!has_run)
        *error = live->result.refusal;
    const bool is_kept = has_run && keep_recording(live, error);
    destination_close(&live->copy);
    if (has_run)
        record_findings_add(&live->options->record, &live->result, outcome);
    return is_kept && is_prepared;
}
