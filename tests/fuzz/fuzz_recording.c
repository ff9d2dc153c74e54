/* The reader of perf.data. A recording in pipe mode must read the same from a file as through a pipe. */
#include <fcntl.h>
#include <unistd.h>

#include "base/table.h"
#include "fuzz.h"
#include "ingest/recording.h"

static uint64_t mix(uint64_t digest, const void *data, size_t size)
{
    return size ? XXH3_64bits_withSeed(data, size, digest) : digest;
}

static uint64_t mix_record(uint64_t digest, const struct record *record)
{
    const uint64_t fields[] = {record->type, record->event, record->tid, record->time_ns};
    digest = mix(digest, fields, sizeof fields);
    const struct sample_record *sample = &record->sample;
    const struct cursor *parts[] = {&sample->chain, &sample->lbr_calls, &sample->regs, &sample->stack};
    switch (record->type) {
    case RECORD_SAMPLE:
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            digest = mix(digest, parts[i]->at, parts[i]->left);
        return digest + sample->period;
    case RECORD_MMAP:
        return digest + strlen(record->mmap.path);
    case RECORD_COMM:
        return digest + strlen(record->comm.name);
    case RECORD_KSYMBOL:
        return digest + strlen(record->ksymbol.name);
    case RECORD_AUXTRACE:
        return mix(digest, record->auxtrace.data.data, record->auxtrace.data.size);
    default:
        return digest;
    }
}

static uint64_t digest_recording(const char *path, bool *is_plain_pipe)
{
    struct error error;
    struct input *input = input_open(path, &error);
    struct recording *recording = input ? recording_open(input, path, &error) : NULL;
    uint64_t digest = 0;
    if (recording) {
        const struct recording_info *info = recording_info(recording);
        *is_plain_pipe = info->is_pipe && input_is_plain_file(input);
        for (struct records records; (records = recording_next(recording)).count;) {
            vector_each (record, &records) {
                assert(record->event < info->events.count);
                digest = mix_record(digest, record);
            }
        }
        vector_each (event, &info->events)
            fuzz_touch(event->comparable_name);
        vector_each (finding, &recording_report(recording)->findings) {
            const uint64_t numbers[] = {finding->code, finding->size, finding->count};
            digest = mix(mix(digest, numbers, sizeof numbers), finding->detail, strlen(finding->detail));
        }
    }
    recording_free(recording);
    input_free(input);
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_plain_pipe = false;
    const uint64_t from_file = digest_recording(fuzz_file(data, size), &is_plain_pipe);
    int ends[2];
    if (!is_plain_pipe || pipe2(ends, O_NONBLOCK) != 0)
        return 0;
    const bool fits = write(ends[1], data, size) == (ssize_t)size;
    close(ends[1]);
    if (fits) {
        dup2(ends[0], STDIN_FILENO);
        const uint64_t from_pipe = digest_recording("-", &is_plain_pipe);
        assert(from_pipe == from_file);
    }
    close(ends[0]);
    return 0;
}
