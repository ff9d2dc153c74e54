/*
 * Cuts the input into the fields of a Profile, and decides when they can be understood.
 *
 * Samples mean nothing without the tables. Ours follow them and are read as they arrive; other writers put
 * the tables last, so their samples are held until the end.
 */
#include "converters/pprof/reader.h"

#include "converters/pprof/reading.h"

enum {
    READ_BYTES = 1 << 16,
    MAX_FIELD_MIB = 16,
    MAX_HELD_MIB = 1024,
    LAST_KNOWN_FIELD = 15,
    FIELDS_THAT_CONVINCE = 4, /* pprof has no magic number, and any text may pass for a field or two */
};

struct field {
    uint64_t number;
    unsigned wire_type;
    struct bytes whole, content;
};

struct reader {
    struct pprof_reading reading;
    struct input *input;
    byte_vector window;
    size_t consumed; /* of the window */
    size_t known_fields;
    byte_vector tables, held_samples;
    bool saw_comment, saw_period;
    bool streaming; /* the tables have been read */
};

/* At least `size` bytes, unless the input ends first. */
static struct cursor look_ahead(struct reader *reader, size_t size)
{
    byte_vector *window = &reader->window;
    if (window->count - reader->consumed < size) {
        vector_reserve(window, MAX(size, READ_BYTES));
        window->count -= reader->consumed;
        memmove(window->items, window->items + reader->consumed, window->count);
        reader->consumed = 0;
        window->count += input_read(reader->input, window->items + window->count, MAX(size, READ_BYTES));
    }
    return cursor_over((struct bytes){window->items + reader->consumed, window->count - reader->consumed},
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
static bool next_field(struct reader *reader, struct field *field, struct error *error)
{
    struct cursor cursor = look_ahead(reader, 2 * (size_t)VARINT_MAX_BYTES);
    const uint8_t *start = cursor.at;
    uint64_t size;
    if (!read_field_header(&cursor, field, &size) || cursor.failed ||
        (field->number > LAST_KNOWN_FIELD && reader->known_fields == 0))
        return DAMAGED(error, "a field is malformed");
    if (size >> 20 >= MAX_FIELD_MIB)
        return DAMAGED(error, "a field is larger than the limit of %d MiB", MAX_FIELD_MIB);
    const size_t header_size = (size_t)(cursor.at - start);
    cursor = look_ahead(reader, header_size + size);
    field->whole = cursor_bytes(&cursor, header_size + size);
    if (cursor.failed)
        return DAMAGED(error, "it is cut short");
    field->content = (struct bytes){field->whole.data + header_size, size};
    reader->consumed += field->whole.size;
    reader->known_fields += field->number <= LAST_KNOWN_FIELD;
    return true;
}

static bool read_tables(struct reader *reader, struct error *error)
{
    reader->streaming = true;
    struct pprof_reading *reading = &reader->reading;
    if (!pprof_read_tables(reading, (struct bytes){reader->tables.items, reader->tables.count}, error))
        return false;
    vector_free(&reader->tables);
    reading->selection.first_ns = reading->facts.has_times ? reading->facts.first_sample_ns : 0;
    return true;
}

static bool tables_are_ours(const struct reader *reader)
{
    return reader->saw_comment &&
           memmem(reader->tables.items, reader->tables.count, VERSION_COMMENT, strlen(VERSION_COMMENT));
}

static bool take_field(struct reader *reader, const struct field *field, struct error *error)
{
    const bool is_sample = field->number == FIELD_SAMPLE;
    if (is_sample && !reader->streaming && reader->held_samples.count == 0 && tables_are_ours(reader) &&
        !read_tables(reader, error))
        return false;
    reader->saw_comment |= field->number == FIELD_COMMENT;
    reader->saw_period |= field->number == FIELD_PERIOD;
    if (reader->streaming && is_sample)
        return pprof_read_sample(&reader->reading, field->content, error);
    if (reader->streaming)
        return field->number == FIELD_PERIOD ||
               DAMAGED(error, "more follows its end; give several profiles as several inputs");

    byte_vector *held = is_sample ? &reader->held_samples : &reader->tables;
    vector_append(held, field->whole.data, field->whole.size);
    if ((reader->tables.count + reader->held_samples.count) >> 20 >= MAX_HELD_MIB)
        return FAIL(error, "the pprof file is larger than the limit of %d MiB, uncompressed", MAX_HELD_MIB);
    return true;
}

static bool read_held_samples(struct reader *reader, struct error *error)
{
    struct cursor cursor =
        cursor_over((struct bytes){reader->held_samples.items, reader->held_samples.count}, false);
    while (cursor.left) {
        cursor_uleb128(&cursor);
        if (!pprof_read_sample(&reader->reading, cursor_bytes(&cursor, cursor_uleb128(&cursor)), error))
            return false;
    }
    return true;
}

static bool read_fields(struct reader *reader, struct error *error)
{
    while (look_ahead(reader, 1).left) {
        struct field field;
        if (!next_field(reader, &field, error) || !take_field(reader, &field, error))
            return false;
    }
    if (!reader->streaming && !(read_tables(reader, error) && read_held_samples(reader, error)))
        return false;
    struct pprof_reading *reading = &reader->reading;
    if (reading->facts.ours && !reader->saw_period)
        return DAMAGED(error, "it is cut short");
    return selection_finish(&reading->selection, &reading->profile->quality, error);
}

/* What our own files say in their comments. */
static void describe_foreign(struct pprof_reading *reading)
{
    struct profile *profile = reading->profile;
    AUTO_FREE struct event_count *counts = memory_new(profile->metrics.count, sizeof *counts);
    vector_each (total, &profile->totals) {
        struct event_count *count = &counts[total->metric];
        count->samples = weight_add(count->samples, total->samples);
        count->period = weight_add(count->period, total->weight);
    }
    for (metric_id id = 0; id < reading->metrics.count; id++) {
        counts[id].name = profile_text(profile, profile->metrics.items[id].name);
        quality_count_event(&profile->quality, counts[id]);
    }
    if (reading->dropped_label)
        quality_warn(&profile->quality,
                     "pprof labels such as \"%s\" are not kept; filter by them with pprof first",
                     profile_text(profile, reading->dropped_label));
}

static void reader_deinit(struct reader *reader)
{
    struct pprof_reading *reading = &reader->reading;
    import_finish(&reading->importer);
    selection_free(&reading->selection);
    vector_free(&reading->strings);
    table_free(&reading->locations);
    vector_free(&reading->metrics);
    vector_free(&reading->recent);
    vector_free(&reader->window);
    vector_free(&reader->tables);
    vector_free(&reader->held_samples);
}

bool pprof_read(struct input *input, const struct read_options *options, struct profile *profile,
                enum pprof_origin *origin, struct error *error)
{
    struct reader reader = {.reading = {profile, {options}, {profile}}, .input = input};
    bool ok = read_fields(&reader, error);
    if (input_failure(input))
        ok = FAIL(error, "%s", input_failure(input));
    else if (!ok && reader.known_fields < FIELDS_THAT_CONVINCE)
        error_format(error, "neither perf.data nor pprof");
    *origin = reader.reading.facts.ours ? PPROF_OURS : PPROF_FOREIGN;
    if (ok && *origin == PPROF_FOREIGN)
        describe_foreign(&reader.reading);
    reader_deinit(&reader);
    return ok;
}
