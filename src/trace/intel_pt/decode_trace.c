#include "trace/intel_pt/decode_trace.h"

#include "trace/intel_pt/stream.h"

typedef VECTOR(struct pt_stream *) stream_vector;

/* Lets the stream that is furthest behind catch up with the next. False once all have ended. */
static bool take_turn(const stream_vector *streams)
{
    struct pt_stream *earliest = NULL;
    uint64_t next_ns = UINT64_MAX;
    vector_each (entry, streams) {
        struct pt_stream *stream = *entry, *later = stream;
        if (pt_stream_has_ended(stream))
            continue;
        if (!earliest || pt_stream_time(stream) < pt_stream_time(earliest)) {
            later = earliest;
            earliest = stream;
        }
        if (later)
            next_ns = MIN(next_ns, pt_stream_time(later));
    }
    if (earliest)
        pt_stream_run(earliest, next_ns);
    return earliest != NULL;
}

/* Without samples, --time counts from the start of the trace. */
static void find_origin(const stream_vector *streams, struct selection *selection)
{
    if (selection->first_ns)
        return;
    vector_each (stream, streams) {
        const uint64_t time_ns = pt_stream_time(*stream);
        if (time_ns && !pt_stream_has_ended(*stream) &&
            (!selection->first_ns || time_ns < selection->first_ns))
            selection->first_ns = time_ns;
    }
}

static void run_streams(const struct pt_recording *recording, struct pt_session *session)
{
    AUTO_FREE stream_vector streams = {0};
    for (size_t i = 0; i < recording->source_count; i++) {
        const struct pt_source *source = &recording->sources[i];
        vector_push(&streams,
                    pt_stream_new(session, source->owner, source->pieces.items, source->pieces.count));
    }
    find_origin(&streams, session->sink->selection);
    while (recording->setup.is_per_cpu && take_turn(&streams))
        continue;
    vector_each (stream, &streams) {
        pt_stream_run(*stream, UINT64_MAX);
        pt_stream_free(*stream);
    }
}

void pt_decode(const struct pt_recording *recording, struct replay_sink *sink)
{
    const bool wants_calls = sink->selection->options->keep_times;
    sink->keeps_calls = wants_calls && recording->setup.has_time;
    sink->has_cycles = recording->setup.has_cycles;
    struct pt_session session = {.setup = &recording->setup,
                                 .chronicle = recording->chronicle,
                                 .blocks = blocks_new(sink),
                                 .sink = sink};
    run_streams(recording, &session);
    blocks_free(session.blocks);
    if (wants_calls && !recording->setup.has_time)
        findings_add(&sink->modules->profile->findings,
                     (struct finding){.code = FINDING_TRACE_WITHOUT_TIMES});
}
