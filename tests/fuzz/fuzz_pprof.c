/* The reader of pprof profiles, and all that is done with what it accepts: merging, the gate, every writer.
 */
#include "converters/pprof/reader.h"
#include "fuzz.h"
#include "profile/merge.h"
#include "views/compare.h"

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    struct profile *profile = read_profile(path);
    if (!profile)
        return 0;
    fuzz_show(profile, 0);
    struct profile *again = read_profile(path);
    struct error error;
    if (profile_merge(profile, again, &error))
        fuzz_show(profile, 0);
    if (profile_merge_base(profile, again, &error)) {
        compare_normalize(profile);
        fuzz_show(profile, 0);
    }
    profile_free(again);
    profile_free(profile);
    return 0;
}
