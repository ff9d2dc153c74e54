/* From perf.data to every format: processes, call chains, unwinding and Intel PT, over the fixtures'
 * binaries.
 */
#include "base/text.h"
#include "fuzz.h"
#include "ingest/recording.h"

static const char *symfs_for(const char *arch)
{
    return text_equal(arch, "aarch64") ? FIXTURES "/arm64/symfs"
           : text_equal(arch, "s390x") ? FIXTURES "/s390x/symfs"
                                       : FIXTURES "/intel-pt/symfs";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    const char *path = fuzz_file(data, size);
    struct input *input = input_open(path, &error);
    struct recording *recording = input ? recording_open(input, path, &error) : NULL;
    const char *symfs = recording ? symfs_for(recording_info(recording)->arch) : NULL;
    recording_free(recording);
    input_free(input);
    const char *keys[] = {"data", "prev_comm", "next_pid", "path", "bits"};
    struct job job = {{&path, 1}, .search = {.symfs = symfs, .kallsyms = FIXTURES "/arm64/kallsyms"}};
    /* The reader is asked, but a recording without these is not refused. */
    job.read = (struct read_options){.field_keys = {keys, COUNT_OF(keys)}, .weight_field = "prev_state"};
    if (symfs)
        fuzz_job(job);
    return 0;
}
