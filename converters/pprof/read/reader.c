/*
 * Cuts the input into the fields of a Profile, and decides when they can be understood.
 *
 * Samples mean nothing without the tables. Ours follow them and are read as they arrive; other writers put
 * the tables last, so their samples are held until the end.
 *
 * The file's default sample type becomes the first metric. The base of a comparison has negative values and a
 * label. Those without it are what shrank in a delta profile, and are left out.
 */
#include "converters/reader.h"
#include "converters/pprof/read/old_merges.h"
#include "converters/pprof/read/reading.h"
#include "profile/clip.h"
#include "profile/merge.h"
#include "profile/narrow.h"

enum {
    READ_BYTES = 1 << 16,
    LAST_KNOWN_FIELD = 15,
    FIELDS_THAT_CONVINCE = 4, /* pprof has no magic number, and any text may pass for a field or two */
};

struct field {
    uint64_t number;
    unsigned wire_type;
    struct bytes whole, content;
};

struct cutter {
    struct pprof_reading reading;
    struct input *input;
    byte_vector window;
    size_t consumed; /* of the window */
    size_t known_fields;
    struct held_fields held;
    size_t held_bytes;
    bool saw_comment, saw_period;
    bool streaming; /* the tables have been read */
};

/* At least `size` bytes, unless the input ends first. */
static struct cursor look_ahead(struct cutter *cutter, size_t size)
{
    byte_vector *window = &cutter->window;
    if (window->count - cutter->consumed < size) {
        if (cutter->consumed)
            memmove(window->items, window->items + cutter->consumed, window->count -= cutter->consumed);
        cutter->consumed = 0;
        /* The size is only a claim, so room is made as the bytes come. */
        for (size_t got = READ_BYTES; got == READ_BYTES && window->count < size; window->count += got) {
            vector_reserve(window, READ_BYTES);
            got = input_read(cutter->input, window->items + window->count, READ_BYTES);
        }
    }
    return cursor_over((struct bytes){window->items + cutter->consumed, window->count - cutter->consumed},
                       false);
}

/* False for what cannot be a field of a Profile. */
static bool read_field_header(struct cursor *cursor, struct field *field, uint64_t *size)
{
    const uint64_t tag = cursor_uleb128(cursor);
    *field = (struct field){.number = tag >> 3, .wire_type = tag & 7};
    const bool is_known = field->number <= LAST_KNOWN_FIELD;
    switch (field->wire_type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        cursor_uleb128(cursor);
        *size = 0;
        return field->number > 6;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        *size = cursor_uleb128(cursor);
        return field->number > 0;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        *size = 4;
        return !is_known;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        *size = 8;
        return !is_known;
    default:
        return false;
    }
}

/* The field is valid until the next call. */
static bool next_field(struct cutter *cutter, struct field *field, struct error *error)
{
    struct cursor cursor = look_ahead(cutter, 2 * (size_t)VARINT_MAX_BYTES);
    const uint8_t *start = cursor.at;
    uint64_t size;
    if (!read_field_header(&cursor, field, &size) || cursor.failed ||
        (field->number > LAST_KNOWN_FIELD && cutter->known_fields == 0))
        return DAMAGED(error, "a field is malformed");
    if (size >> 20 >= MAX_HELD_MIB)
        return DAMAGED(error, "a field is larger than the limit of %d MiB", MAX_HELD_MIB);
    const size_t header_size = (size_t)(cursor.at - start);
    cursor = look_ahead(cutter, header_size + size);
    field->whole = cursor_bytes(&cursor, header_size + size);
    if (cursor.failed)
        return DAMAGED(error, "it is cut short");
    field->content = (struct bytes){field->whole.data + header_size, size};
    cutter->consumed += field->whole.size;
    cutter->known_fields += field->number <= LAST_KNOWN_FIELD;
    return true;
}

static bool read_tables(struct cutter *cutter, struct error *error)
{
    cutter->streaming = true;
    struct pprof_reading *reading = &cutter->reading;
    if (!pprof_read_tables(reading, &cutter->held, error))
        return false;
    for (unsigned field = FIELD_MAPPING; field <= FIELD_STRING; field++)
        vector_free(&cutter->held.of[field]);
    const struct read_options *options = reading->selection.options;
    reading->selection.first_ns = reading->profile->start_ns;
    vector_each (metric, &reading->profile->metrics)
        reading->clips_trace |= metric->kind == METRIC_TRACED && reading->facts.has_times &&
                                options->has_time_range && !options->cpus.count;
    return true;
}

static bool tables_are_ours(const struct cutter *cutter)
{
    const byte_vector *strings = &cutter->held.of[FIELD_STRING];
    return cutter->saw_comment && strings->count &&
           memmem(strings->items, strings->count, VERSION_COMMENT, strlen(VERSION_COMMENT));
}

static bool take_field(struct cutter *cutter, const struct field *field, struct error *error)
{
    const bool is_sample = field->number == FIELD_SAMPLE;
    if (is_sample && !cutter->streaming && !cutter->held.of[FIELD_SAMPLE].count && tables_are_ours(cutter) &&
        !read_tables(cutter, error))
        return false;
    cutter->saw_comment |= field->number == FIELD_COMMENT;
    cutter->saw_period |= field->number == FIELD_PERIOD;
    if (cutter->streaming && is_sample)
        return pprof_read_sample(&cutter->reading, field->content, error);
    if (cutter->streaming)
        return field->number == FIELD_PERIOD ||
               DAMAGED(error, "more follows its end; give several profiles as several inputs");

    const bool is_entry = field->number >= FIELD_SAMPLE && field->number <= FIELD_STRING;
    vector_append(&cutter->held.of[is_entry ? field->number : 0], field->whole.data, field->whole.size);
    if ((cutter->held_bytes += field->whole.size) >> 20 >= MAX_HELD_MIB)
        return FAIL(error, "the pprof file is larger than the limit of %d MiB, uncompressed", MAX_HELD_MIB);
    return true;
}

static bool read_held_samples(struct cutter *cutter, struct error *error)
{
    for (struct cursor samples = held_entries(&cutter->held, FIELD_SAMPLE); samples.left;)
        if (!pprof_read_sample(&cutter->reading, take_entry(&samples), error))
            return false;
    return true;
}

static bool read_fields(struct cutter *cutter, struct error *error)
{
    while (look_ahead(cutter, 1).left) {
        struct field field;
        if (!next_field(cutter, &field, error) || !take_field(cutter, &field, error))
            return false;
    }
    if (!cutter->streaming && !(read_tables(cutter, error) && read_held_samples(cutter, error)))
        return false;
    struct pprof_reading *reading = &cutter->reading;
    if (reading->facts.ours && !cutter->saw_period)
        return DAMAGED(error, "it is cut short");
    return selection_finish(&reading->selection, reading->profile, error);
}

/* What our own files say in their comments. */
static void count_events(struct profile *profile)
{
    vector_extend(&profile->events, profile->metrics.count);
    for (metric_id id = 0; id < profile->metrics.count; id++)
        profile->events.items[id].name = profile->metrics.items[id].name;
    vector_each (total, &profile->totals) {
        struct event_count *count = &profile->events.items[total->metric];
        count->samples = weight_add(count->samples, total->samples);
        count->period = weight_add(count->period, total->weight);
    }
}

static void finish_selecting(struct pprof_reading *reading)
{
    struct profile *profile = reading->profile;
    if (reading->clips_trace || reading->selection.kept < reading->selection.offered)
        narrow_findings(profile);
    if (!reading->clips_trace)
        return;
    profile_clip_trace(profile, selection_range(&reading->selection));
    findings_add(&profile->findings, (struct finding){.code = FINDING_TRACE_CLIPPED});
    profile->calls.count = reading->selection.options->keep_times ? profile->calls.count : 0;
}

static struct profile *copy_metrics(const struct profile *profile, size_t first, size_t end)
{
    AUTO_FREE bool *keeps_metric = memory_new(profile->metrics.count, sizeof *keeps_metric);
    memset(keeps_metric + first, true, end - first);
    return profile_copy(profile, &(struct copy_rules){.keeps_metric = keeps_metric});
}

/* Parts the sides of a comparison. The copy also leaves behind the totals that clipping emptied. */
static void finish(struct pprof_reading *reading, struct reading *result)
{
    struct profile *read = reading->profile;
    archived_findings_finish(&reading->facts.findings, read);
    if (reading->facts.ours && !reading->facts.keeps_builds_apart)
        old_merges_suspect(read);
    finish_selecting(reading);
    for (metric_id id = 0; id < reading->negative_sums.count; id++)
        if (reading->negative_sums.items[id])
            findings_add(&read->findings, (struct finding){profile_text(read, read->metrics.items[id].name),
                                                           .code = FINDING_NEGATIVE_LEFT_OUT,
                                                           .count = reading->negative_sums.items[id]});
    const size_t own_metrics = reading->own_metrics;
    if (read->metrics.count > own_metrics || reading->clips_trace) {
        result->profile = copy_metrics(read, 0, own_metrics);
        read->calls.count = read->losses.count = 0;
        read->runs = reading->facts.base_runs;
        findings_free(&read->findings);
        findings_add_all(&read->findings, &reading->facts.findings.of_base);
        result->base =
            read->metrics.count > own_metrics ? copy_metrics(read, own_metrics, read->metrics.count) : NULL;
        profile_free(read);
    }
    result->names = reading->facts.ours ? NAMED_EARLIER : NAMED_ELSEWHERE;
    if (!reading->facts.ours)
        count_events(result->profile);
}

static void cutter_deinit(struct cutter *cutter)
{
    struct pprof_reading *reading = &cutter->reading;
    selection_free(&reading->selection);
    archive_facts_free(&reading->facts);
    vector_free(&reading->strings);
    table_free(&reading->locations);
    vector_free(&reading->metrics);
    vector_free(&reading->recent);
    vector_free(&reading->negative_sums);
    vector_free(&reading->labels);
    vector_free(&cutter->window);
    for (size_t field = 0; field < COUNT_OF(cutter->held.of); field++)
        vector_free(&cutter->held.of[field]);
}

static bool read_pprof(const struct read_request *request, struct input *input, struct reading *result,
                       struct error *error)
{
    AUTO(cutter_deinit)
    struct cutter cutter = {.reading = {result->profile, {request->options}, {result->profile}},
                            .input = input};
    bool ok = read_fields(&cutter, error);
    import_finish(&cutter.reading.importer);
    if (input_failure(input))
        ok = FAIL(error, "%s", input_failure(input));
    else if (!ok && cutter.known_fields < FIELDS_THAT_CONVINCE)
        error_format(error, UNKNOWN_INPUT);
    if (ok)
        finish(&cutter.reading, result);
    return ok;
}

const struct reader pprof_reader = {.read = read_pprof};
