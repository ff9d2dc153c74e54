#include "trace/intel_pt/intel_pt.h"

#include "trace/intel_pt/decode_trace.h"

enum {
    PIECE_ALIGNMENT = 8, /* perf pads each piece to this */
    MOST_CPUS = 4096,    /* taking turns costs time by their number */
};

/* A place in a stream at which the buffer was full. `owner` is a CPU or a thread, as the streams are. */
struct truncation {
    uint64_t offset;
    int64_t owner;
};

struct gathering {
    struct pt_setup setup;
    VECTOR(struct pt_source) sources;
    TABLE(uint32_t) stream_numbers; /* of the sources */
    TABLE(struct truncation) truncations;
    VECTOR(uint8_t *) copies;
};

static void *start(struct cursor values, const struct recording_info *info)
{
    struct gathering *gathered = memory_new(1, sizeof *gathered);
    gathered->setup = pt_setup_from(values, info);
    return gathered;
}

static void gathering_free(struct gathering *gathered)
{
    vector_each (source, &gathered->sources)
        vector_free(&source->pieces);
    vector_each (copy, &gathered->copies)
        free(*copy);
    vector_free(&gathered->sources);
    vector_free(&gathered->copies);
    table_free(&gathered->stream_numbers);
    table_free(&gathered->truncations);
    free(gathered);
}

static struct bytes lasting_bytes(struct gathering *gathered, const struct auxtrace_record *piece)
{
    if (piece->data_lasts)
        return piece->data;
    uint8_t *copy = memcpy(memory_resize(NULL, piece->data.size, 1), piece->data.data, piece->data.size);
    vector_push(&gathered->copies, copy);
    return (struct bytes){copy, piece->data.size};
}

static void add_piece(struct gathering *gathered, const struct record *record)
{
    const struct auxtrace_record *piece = &record->auxtrace;
    const uint32_t id = table_intern(&gathered->stream_numbers, &piece->stream, sizeof piece->stream);
    if (id == gathered->sources.count)
        vector_push(
            &gathered->sources,
            (struct pt_source){{gathered->setup.is_per_cpu ? record->cpu : NOT_RECORDED, record->tid}});
    vector_push(&gathered->sources.items[id].pieces,
                (struct pt_piece){lasting_bytes(gathered, piece), piece->offset, piece->reference});
}

static void gather(void *state, const struct record *record)
{
    struct gathering *gathered = state;
    if (record->type == RECORD_AUXTRACE && record->auxtrace.data.size) {
        add_piece(gathered, record);
    } else if (record->type == RECORD_AUX && record->aux.is_truncated) {
        const struct truncation truncation = {record->aux.offset + record->aux.size,
                                              gathered->setup.is_per_cpu ? record->cpu : record->tid};
        table_intern(&gathered->truncations, &truncation, sizeof truncation);
    }
}

static bool was_full_at(const struct gathering *gathered, const struct pt_source *source, uint64_t offset)
{
    const struct truncation place = {offset,
                                     gathered->setup.is_per_cpu ? source->owner.cpu : source->owner.tid};
    return table_find(&gathered->truncations, &place, sizeof place) != NO_ID;
}

/* Cuts the padding from pieces that join up, and marks those that do not. */
static void join_pieces(const struct gathering *gathered, struct pt_source *source)
{
    for (size_t i = 1; i < source->pieces.count; i++) {
        struct pt_piece *before = &source->pieces.items[i - 1], *piece = before + 1;
        const uint64_t distance = piece->offset - before->offset;
        const bool adjoins = distance <= before->data.size && before->data.size - distance < PIECE_ALIGNMENT;
        if (adjoins)
            before->data.size = distance;
        piece->follows_gap =
            !adjoins || gathered->setup.is_snapshot || was_full_at(gathered, source, piece->offset);
    }
    /* A gap at the very end is marked by an empty piece. */
    const struct pt_piece last = *vector_last(&source->pieces);
    for (size_t padding = 0; padding < PIECE_ALIGNMENT; padding++)
        if (was_full_at(gathered, source, last.offset + last.data.size - padding))
            vector_push(&source->pieces, (struct pt_piece){{last.data.data, 0}, .follows_gap = true});
}

static struct finding why_undecodable(const struct gathering *gathered)
{
    const struct pt_setup *setup = &gathered->setup;
    if (setup->is_per_cpu && gathered->sources.count > MOST_CPUS)
        return (struct finding){.code = FINDING_TRACE_TOO_MANY_CPUS, .size = MOST_CPUS};
    return (struct finding){.code = !gathered->sources.count                ? FINDING_TRACE_EMPTY
                                    : !HAVE_LIBIPT                          ? FINDING_TRACE_DECODER_ABSENT
                                    : !setup->has_branches                  ? FINDING_TRACE_WITHOUT_BRANCHES
                                    : setup->is_per_cpu && !setup->has_time ? FINDING_TRACE_THREADS_UNKNOWN
                                                                            : FINDING_NONE};
}

static void decode(void *state, struct chronicle *chronicle, struct replay_sink *sink)
{
    struct gathering *gathered = state;
    const struct finding obstacle = why_undecodable(gathered);
    findings_add(&sink->modules->profile->findings, obstacle);
    vector_each (source, &gathered->sources)
        join_pieces(gathered, source);
#if HAVE_LIBIPT
    if (!obstacle.code)
        pt_decode(&(struct pt_recording){gathered->setup, chronicle, gathered->sources.items,
                                         gathered->sources.count},
                  sink);
#else
    (void)chronicle;
#endif
    gathering_free(gathered);
}

const struct trace_decoder intel_pt_decoder = {AUXTRACE_INTEL_PT, start, gather, decode};
