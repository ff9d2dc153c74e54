#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "converters/writer.h"
#include "views/compare.h"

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

static void check(const struct profile *profile)
{
    vector_each (location, &profile->locations)
        assert(location->frame_count &&
               location->first_frame + location->frame_count <= profile->frames.count);
    vector_each (frame, &profile->frames)
        assert(frame->function < profile->functions.count);
    vector_each (total, &profile->totals)
        assert(total->stack < profile->stacks.count && total->thread < profile->threads.count &&
               total->metric < profile->metrics.count);
    vector_each (sample, &profile->samples)
        assert(sample->total < profile->totals.count);
}

void fuzz_show(const struct profile *profile, metric_id metric)
{
    check(profile);
    struct quality notes = {0};
    const struct write_request request = {
        .profile = profile,
        .view = {metric, compare_base_metric(profile, metric)},
        .report = {.callers = true},
        .resolution_ns = RESOLUTION_AUTOMATIC,
        .timestamps = true,
        .columns = 80,
        .workers = workers_new(1),
        .notes = &notes,
    };
    const bool compares = request.view.base_metric != NO_ID;
    struct error error;
    struct output *output = output_open("/dev/null", (struct output_options){0}, &error);
    for (const struct writer *const *writer = writers; *writer; writer++)
        if ((!compares || (*writer)->compares) && !(*writer)->write(&request, output, &error))
            fuzz_touch(error.message);
    if (compares && !compare_gate(profile, &request.view, 0, &notes))
        fuzz_touch(*vector_last(&notes.warnings));
    output_free(output);
    workers_free(request.workers);
    quality_free(&notes);
}
