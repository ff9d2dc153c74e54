/* The reader of pprof profiles, and all that is done with what it accepts: merging, the gate, every writer.
 */
#include "converters/pprof_reader.h"
#include "converters/writer.h"
#include "fuzz.h"
#include "profile/compare.h"
#include "profile/merge.h"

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

static struct profile *read_profile(const char *path)
{
    struct error error;
    struct input *input = input_open(path, &error);
    struct profile *profile = profile_new();
    enum pprof_origin origin;
    const bool ok =
        input && pprof_read(input, &(struct read_options){.keep_times = true}, profile, &origin, &error);
    input_free(input);
    if (ok)
        return profile;
    profile_free(profile);
    return NULL;
}

static void show(const struct profile *profile)
{
    check(profile);
    struct quality notes = {0};
    const struct write_request request = {
        .profile = profile,
        .view = {.base_metric = compare_base_metric(profile, 0)},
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    struct profile *profile = read_profile(path);
    if (!profile)
        return 0;
    show(profile);
    struct profile *again = read_profile(path);
    struct error error;
    if (profile_merge(profile, again, &error))
        show(profile);
    if (profile_merge_base(profile, again, &error)) {
        compare_normalize(profile);
        show(profile);
    }
    profile_free(again);
    profile_free(profile);
    return 0;
}
