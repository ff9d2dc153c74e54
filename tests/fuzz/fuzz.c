#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pipeline/pipeline.h"

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("fuzz", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, (off_t)size) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

void fuzz_touch(const char *text)
{
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}

bool fuzz_job(struct job job)
{
    job.validates = job.timestamps = job.report.callers = true;
    job.resolution_ns = RESOLUTION_AUTOMATIC;
    job.summary_path = "/dev/null";
    job.gates = (struct gates){true, 50, job.bases.count ? 0 : -1};
    struct progress progress = {0};
    const struct workshop workshop = {workers_new(1), &progress};
    struct outcome outcome = {0};
    struct error error;
    const bool ok = prepare(&job, &workshop, &outcome, &error);
    /* One at a time, since the first writer that refuses a profile would spare the rest. */
    for (const struct writer *const *writer = writers; ok && *writer; writer++) {
        job.targets.items = &(struct target){"/dev/null", *writer, .terminal = {80, 24}};
        job.targets.count = !job.bases.count || (*writer)->compares;
        draft_vector drafts = {0};
        const bool is_written = publish_drafts(&job, &workshop, &outcome, &drafts, &error);
        if (!publish_finish(&drafts, is_written, &workshop, &error))
            fuzz_touch(error.message);
        coverage_free(&outcome.coverage);
        findings_free(&outcome.findings);
    }
    outcome_free(&outcome);
    workers_free(workshop.workers);
    progress_free(&progress);
    return ok;
}
