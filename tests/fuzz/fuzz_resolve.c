/* From perf.data to every format: processes, call chains, unwinding and Intel PT, over the fixtures'
 * binaries.
 */
#include "base/text.h"
#include "fuzz.h"
#include "resolve/resolve.h"

static const char *symfs_for(const char *arch)
{
    return text_equal(arch, "aarch64") ? FIXTURES "/arm64/symfs"
           : text_equal(arch, "s390x") ? FIXTURES "/s390x/symfs"
                                       : FIXTURES "/intel-pt/symfs";
}

static void resolve(struct recording *recording)
{
    struct progress progress = {0};
    const struct resolve_options options = {
        .read = &(struct read_options){.keep_times = true},
        .search = {.symfs = symfs_for(recording_info(recording)->arch),
                   .kallsyms = FIXTURES "/arm64/kallsyms"},
        .inject_leaf_callers = true,
        .workers = workers_new(1),
        .progress = &progress,
    };
    struct profile *profile = profile_new();
    struct error error;
    if (resolve_recording(recording, &options, profile, &error))
        fuzz_show(profile, profile->totals.items[0].metric);
    profile_free(profile);
    workers_free(options.workers);
    progress_free(&progress);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    const char *path = fuzz_file(data, size);
    struct input *input = input_open(path, &error);
    struct recording *recording = input ? recording_open(input, path, &error) : NULL;
    if (recording)
        resolve(recording);
    recording_free(recording);
    input_free(input);
    return 0;
}
