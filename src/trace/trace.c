#include "trace/trace.h"

#include "trace/intel_pt/decode.h"

enum {
    PIECE_ALIGNMENT = 8, /* perf pads each piece to this */
    MOST_CPUS = 4096,    /* taking turns costs time by their number */
};

/* A place in a stream at which the buffer was full. `owner` is a CPU or a thread, as the streams are. */
struct truncation {
    uint64_t offset;
    int64_t owner;
};

struct trace {
    struct chronicle chronicle;
    uint32_t type; /* 0 until the recording announces a trace */
    struct pt_setup setup;
    VECTOR(struct pt_source) sources;
    TABLE(uint32_t) stream_numbers; /* of the sources */
    TABLE(struct truncation) truncations;
    VECTOR(uint8_t *) copies;
};

struct trace *trace_new(struct machine *machine)
{
    struct trace *trace = memory_new(1, sizeof *trace);
    trace->chronicle.machine = machine;
    return trace;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    chronicle_free(&trace->chronicle);
    vector_each (source, &trace->sources)
        vector_free(&source->pieces);
    vector_each (copy, &trace->copies)
        free(*copy);
    vector_free(&trace->sources);
    vector_free(&trace->copies);
    table_free(&trace->stream_numbers);
    table_free(&trace->truncations);
    free(trace);
}

static struct bytes lasting_bytes(struct trace *trace, const struct auxtrace_record *piece)
{
    if (piece->data_lasts)
        return piece->data;
    uint8_t *copy = memcpy(memory_resize(NULL, piece->data.size, 1), piece->data.data, piece->data.size);
    vector_push(&trace->copies, copy);
    return (struct bytes){copy, piece->data.size};
}

static void add_piece(struct trace *trace, const struct record *record)
{
    const struct auxtrace_record *piece = &record->auxtrace;
    const uint32_t id = table_intern(&trace->stream_numbers, &piece->stream, sizeof piece->stream);
    if (id == trace->sources.count)
        vector_push(&trace->sources,
                    (struct pt_source){{trace->setup.is_per_cpu ? record->cpu : NOT_RECORDED, record->tid}});
    vector_push(&trace->sources.items[id].pieces,
                (struct pt_piece){lasting_bytes(trace, piece), piece->offset, piece->reference});
}

void trace_note(struct trace *trace, const struct record *record)
{
    if (record->type == RECORD_AUXTRACE_INFO) {
        trace->type = record->auxtrace_info.type;
        trace->setup = pt_setup_from(record->auxtrace_info.values,
                                     recording_info(trace->chronicle.machine->modules->recording));
    } else if (trace->type != AUXTRACE_INTEL_PT) {
        return;
    } else if (record->type == RECORD_AUXTRACE && record->auxtrace.data.size) {
        add_piece(trace, record);
    } else if (record->type == RECORD_AUX && record->aux.is_truncated) {
        const struct truncation truncation = {record->aux.offset + record->aux.size,
                                              trace->setup.is_per_cpu ? record->cpu : record->tid};
        table_intern(&trace->truncations, &truncation, sizeof truncation);
    } else {
        chronicle_note(&trace->chronicle, record);
    }
}

bool trace_is_present(const struct trace *trace)
{
    return trace->type != 0;
}

static bool was_full_at(const struct trace *trace, const struct pt_source *source, uint64_t offset)
{
    const struct truncation place = {offset, trace->setup.is_per_cpu ? source->owner.cpu : source->owner.tid};
    return table_find(&trace->truncations, &place, sizeof place) != NO_ID;
}

/* Cuts the padding from pieces that join up, and marks those that do not. */
static void join_pieces(const struct trace *trace, struct pt_source *source)
{
    for (size_t i = 1; i < source->pieces.count; i++) {
        struct pt_piece *before = &source->pieces.items[i - 1], *piece = before + 1;
        const uint64_t distance = piece->offset - before->offset;
        const bool adjoins = distance <= before->data.size && before->data.size - distance < PIECE_ALIGNMENT;
        if (adjoins)
            before->data.size = distance;
        piece->follows_gap =
            !adjoins || trace->setup.is_snapshot || was_full_at(trace, source, piece->offset);
    }
    /* A gap at the very end is marked by an empty piece. */
    const struct pt_piece last = *vector_last(&source->pieces);
    for (size_t padding = 0; padding < PIECE_ALIGNMENT; padding++)
        if (was_full_at(trace, source, last.offset + last.data.size - padding))
            vector_push(&source->pieces, (struct pt_piece){{last.data.data, 0}, .follows_gap = true});
}

static const char *why_undecodable(const struct trace *trace)
{
    if (trace->type != AUXTRACE_INTEL_PT)
        return "it is not Intel PT, the only kind that perfconv reads; `perf inject --itrace` turns it into "
               "samples";
    if (!trace->sources.count)
        return "perf collected none of it; in snapshot mode, send perf SIGUSR2";
    if (!HAVE_LIBIPT)
        return "this perfconv was built without Intel PT support; install libipt (Debian: libipt-dev) and "
               "build it again";
    if (!trace->setup.has_branches)
        return "it holds no branches; record it without branch=0";
    if (trace->setup.is_per_cpu && !trace->setup.has_time)
        return "it has no times to tell the threads of a CPU apart; record it without tsc=0, or with "
               "--per-thread";
    if (trace->setup.is_per_cpu && trace->sources.count > MOST_CPUS)
        return "it is of more than 4096 CPUs";
    return NULL;
}

void trace_decode(struct trace *trace, struct selection *selection)
{
    const char *obstacle = why_undecodable(trace);
    if (obstacle) {
        quality_warn(&trace->chronicle.machine->modules->profile->quality,
                     "the hardware trace was not decoded: %s", obstacle);
        return;
    }
    vector_each (source, &trace->sources)
        join_pieces(trace, source);
#if HAVE_LIBIPT
    pt_decode(
        &(struct pt_recording){trace->setup, &trace->chronicle, trace->sources.items, trace->sources.count},
        selection);
#else
    (void)selection;
#endif
}
