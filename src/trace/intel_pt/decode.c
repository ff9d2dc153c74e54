#include "trace/intel_pt/decode.h"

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
    stream_vector streams = {0};
    for (size_t i = 0; i < recording->source_count; i++) {
        const struct pt_source *source = &recording->sources[i];
        vector_push(&streams,
                    pt_stream_new(session, source->owner, source->pieces.items, source->pieces.count));
    }
    find_origin(&streams, session->sink.selection);
    while (recording->setup.is_per_cpu && take_turn(&streams))
        continue;
    vector_each (stream, &streams) {
        pt_stream_run(*stream, UINT64_MAX);
        pt_stream_free(*stream);
    }
    vector_free(&streams);
}

/* Calls that --cpu or --time left nothing of go, and the others are cut to the range. */
static void trim_calls(struct profile *profile, const struct selection *selection)
{
    const struct read_options *options = selection->options;
    if (!options->has_time_range && !options->cpus.count)
        return;
    const uint64_t from_ns = options->has_time_range ? weight_add(selection->first_ns, options->from_ns) : 0;
    const uint64_t to_ns =
        options->has_time_range ? weight_add(selection->first_ns, options->to_ns) : UINT64_MAX;
    size_t kept = 0;
    vector_each (call, &profile->calls) {
        call->start_ns = MIN(MAX(call->start_ns, from_ns), to_ns);
        call->end_ns = MIN(MAX(call->end_ns, from_ns), to_ns);
        if (call->instructions || call->cycles)
            profile->calls.items[kept++] = *call;
    }
    profile->calls.count = kept;
}

void pt_decode(const struct pt_recording *recording, struct selection *selection)
{
    struct modules *modules = recording->chronicle->machine->modules;
    struct profile *profile = modules->profile;
    const bool wants_calls = selection->options->keep_times;
    struct pt_session session = {
        .setup = &recording->setup,
        .chronicle = recording->chronicle,
        .blocks = blocks_new(modules),
        .sink = {modules, selection, wants_calls && recording->setup.has_time},
    };
    replay_sink_init(&session.sink);
    run_streams(recording, &session);
    vector_each (entry, &recording->chronicle->threads)
        call_stack_clear(&entry->thread->stack);
    trim_calls(profile, selection);

    if (!tallies_publish(&session.sink.tallies, modules, recording->setup.has_cycles))
        profile->calls.count = 0;
    pt_faults_report(&session.faults, modules);
    if (wants_calls && !recording->setup.has_time)
        quality_warn(&profile->quality,
                     "the Intel PT trace has no times, and so no timeline; record it without tsc=0");
    pt_faults_free(&session.faults);
    tallies_free(&session.sink.tallies);
    blocks_free(session.blocks);
}
