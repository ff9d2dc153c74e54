/* perf's recordings: ingested, resolved, and with any hardware trace decoded. */
#include "converters/reader.h"
#include "trace/trace.h"

static bool read_perf_data(const struct read_request *request, struct input *input, struct reading *reading,
                           struct error *error)
{
    struct resolve_options resolve = *request->resolve;
    resolve.search.recording_modified_ns = input_modified_ns(input);
    struct recording *recording = recording_open(input, request->path, error);
    const bool ok = recording && resolve_recording(recording, request->options, &resolve, &trace_follower,
                                                   reading->profile, error);
    recording_free(recording);
    reading->names = NAMED_AS_ASKED;
    return ok;
}

const struct reader perf_data_reader = {recording_has_magic, read_perf_data};
