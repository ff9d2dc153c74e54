#include "cli/rescue.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/signals.h"
#include "cli/targets.h"
#include "pipeline/load.h"
#include "pipeline/publish.h"
#include "views/metric_choice.h"

#define ARCHIVE_SUFFIX ".pb.gz"

bool rescue_needs_copy(const struct job *job)
{
    return job->read.has_time_range || job->read.cpus.count;
}

void rescue_read_copy(const struct job *job, const struct workshop *workshop, int copy_fd,
                      struct outcome *outcome)
{
    struct job whole = job_of_one_input(job, &(const char *){"-"});
    whole.timestamps = true;
    AUTO(outcome_free) struct outcome again = {0};
    struct error ignored;
    if (lseek(copy_fd, 0, SEEK_SET) == 0 && dup2(copy_fd, STDIN_FILENO) >= 0 &&
        load(&whole, workshop, &again, &ignored)) {
        profile_free(outcome->unfiltered);
        outcome->unfiltered = again.profile;
        again.profile = NULL;
    }
}

static bool write_archive(struct profile *profile, const char *path, struct error *error)
{
    const struct workshop *workshop = &(struct workshop){.guard_file = signals_guard_file};
    struct job job = {.timestamps = profile->samples.count > 0,
                      .gates = {.min_symbolized_percent = -1, .fail_above_percent = -1}};
    vector_push(&job.targets, (struct target){path});
    AUTO(outcome_free) struct outcome outcome = {profile};
    draft_vector drafts = {0};
    bool ok = targets_settle(&job, NULL, error) &&
              metric_choose(profile, NULL, &outcome.view.metric, error) &&
              publish_drafts(&job, workshop, &outcome, &drafts, error);
    ok = publish_finish(&drafts, ok, workshop, error);
    outcome.profile = NULL;
    vector_free(&job.targets);
    return ok;
}

static bool keep_in(const char *folder, struct profile *profile, struct error *error)
{
    char moment[sizeof "20260101-120000"] = "";
    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    AUTO_FREE char *path = string_format("%s/perfconv-%s-XXXXXX" ARCHIVE_SUFFIX, folder, moment);
    const int fd = mkstemps(path, strlen(ARCHIVE_SUFFIX));
    if (fd < 0)
        return FAIL(error, "cannot write in %s: %s", folder, strerror(errno));
    close(fd);
    if (!write_archive(profile, path, error)) {
        unlink(path);
        return false;
    }
    message("the whole profile is kept in %s; give that to perfconv in place of --record", path);
    return true;
}

void rescue_write(const struct outcome *outcome)
{
    struct profile *profile = outcome->unfiltered ? outcome->unfiltered : outcome->profile;
    if (!profile || !profile->totals.count)
        return;
    /* This folder comes first, since after a hangup nobody reads where the archive went. */
    const char *temporary = getenv("TMPDIR");
    struct error error;
    if (!keep_in(".", profile, &error) &&
        !keep_in(temporary && *temporary ? temporary : P_tmpdir, profile, &error))
        message("the profile could not be kept: %s", error.message);
}
