/* The reader of pprof profiles. */
#include "converters/pprof_reader.h"
#include "fuzz.h"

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct input *input = input_open(fuzz_file(data, size), &error);
    struct profile *profile = profile_new();
    enum pprof_origin origin;
    if (input && pprof_read(input, &(struct read_options){.keep_times = true}, profile, &origin, &error))
        check(profile);
    profile_free(profile);
    input_free(input);
    return 0;
}
