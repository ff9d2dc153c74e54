#include "ingest/stream/source.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "ingest/limits.h"

enum { BARE_TRACING_DATA_BYTES = 16 };

struct source {
    struct source_options options;
    struct input *stream; /* NULL for a mapped file */
    struct feed file;

    /* All compressed records are pieces of one zstd stream, which they cut anywhere. */
    ZSTD_DStream *zstd;
    ZSTD_inBuffer packed;
    uint64_t packed_bytes, unpacked_bytes;
    struct feed unpacked;
    bool is_unpacking;

    struct chunk *joined; /* the last record that came in pieces */

    bool has_failed; /* and the audit knows */
};

/* A file that a record names may not be there for long. */
static size_t read_input(void *context, void *buffer, size_t size)
{
    return input_read_some(context, buffer, size);
}

static void fail(struct source *source, const struct feed *feed, const char *cause)
{
    if (!source->has_failed)
        audit_damage(source->options.audit, feed->position, cause);
    source->has_failed = true;
}

static size_t unpack(void *context, void *buffer, size_t size)
{
    struct source *source = context;
    if (input_is_bomb(source->packed_bytes, source->unpacked_bytes)) {
        error_format(&source->options.audit->refusal, INPUT_BOMB_MESSAGE);
        source->has_failed = true;
    }
    ZSTD_outBuffer out = {buffer, size, 0};
    while (!source->has_failed) {
        const size_t status = ZSTD_decompressStream(source->zstd, &out, &source->packed);
        if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
            memory_exhausted();
        if (ZSTD_isError(status))
            fail(source, &source->unpacked, "a compressed record cannot be unpacked");
        if (out.pos || source->packed.pos == source->packed.size)
            break;
    }
    source->unpacked_bytes += out.pos;
    return out.pos;
}

static struct source *source_new(struct source_options options)
{
    struct source *source = memory_new(1, sizeof *source);
    source->options = options;
    source->file = (struct feed){.usage = options.usage, .position = options.start};
    source->unpacked =
        (struct feed){.usage = options.usage, .is_unpacked = true, .read = unpack, .context = source};
    return source;
}

struct source *source_new_mapped(struct input *input, struct bytes records, struct source_options options)
{
    struct source *source = source_new(options);
    source->file.mapped_from = input;
    source->file.mapped = records;
    return source;
}

struct source *source_new_stream(struct input *input, struct source_options options)
{
    struct source *source = source_new(options);
    source->stream = source->file.context = input;
    source->file.read = read_input;
    return source;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    feed_free(&source->file);
    feed_free(&source->unpacked);
    chunk_release(source->joined);
    ZSTD_freeDStream(source->zstd);
    free(source);
}

static struct cursor ready(const struct source *source, const struct feed *feed)
{
    return cursor_over(feed->ready, source->options.swap);
}

/* 0 after a failure too. */
static size_t payload_size(struct source *source, const struct feed *feed)
{
    struct cursor cursor = ready(source, feed);
    struct raw_record raw = raw_record_take(&cursor);
    const uint64_t size = raw.type == TYPE_AUXTRACE ? cursor_u64(&raw.body) : cursor_u32(&raw.body);
    if (size > LIMIT_TRACE_PIECE_BYTES)
        fail(source, feed, "a piece of trace data claims to be larger than the limit of 1 GiB");
    return source->has_failed ? 0 : size;
}

/* Takes a whole record off the feed, and returns its type; 0 if there is none. */
ALWAYS_INLINE uint32_t take_record(struct source *source, struct feed *feed, struct stored_record *record)
{
    if (!feed_want(feed, RECORD_HEADER_BYTES))
        return 0;
    struct cursor header = ready(source, feed);
    const uint32_t type = cursor_u32(&header);
    cursor_skip(&header, sizeof(uint16_t));
    const size_t size = cursor_u16(&header);
    if (type == 0 || type > TYPE_LAST_PLAUSIBLE || size < RECORD_HEADER_BYTES) {
        fail(source, feed, "a record has an impossible type or size");
        return 0;
    }
    if (!feed_want(feed, size))
        return 0;
    size_t payload = 0;
    /* simpleperf has the tracing data inside the record. */
    if (type == TYPE_AUXTRACE || (type == TYPE_TRACING_DATA && size <= BARE_TRACING_DATA_BYTES)) {
        payload = payload_size(source, feed);
        if (source->has_failed || !feed_want(feed, size + payload))
            return 0;
    }
    *record =
        (struct stored_record){{feed->ready.data, size}, feed->chunk, {feed->ready.data + size, payload}};
    feed_consume(feed, size + payload);
    return type;
}

static bool is_compressed(uint32_t type)
{
    return type == TYPE_COMPRESSED || type == TYPE_COMPRESSED2;
}

/* `bytes` is a compressed record, or as much of one as there is. */
static void start_unpacking(struct source *source, struct bytes bytes)
{
    struct cursor cursor = cursor_over(bytes, source->options.swap);
    const uint32_t type = cursor_u32(&cursor);
    cursor_skip(&cursor, RECORD_HEADER_BYTES - sizeof type);
    const uint64_t size = type == TYPE_COMPRESSED2 ? cursor_u64(&cursor) : cursor.left;
    source->packed = (ZSTD_inBuffer){cursor.at, MIN(size, cursor.left), 0};
    source->packed_bytes += source->packed.size;
    source->unpacked.position = chunk_position(source->file.chunk, bytes.data);
    source->is_unpacking = true;
    if (!source->zstd && !(source->zstd = ZSTD_createDStream()))
        memory_exhausted();
}

/* A compressed record that is cut may still hold whole ones. */
static bool salvage_compressed(struct source *source)
{
    struct cursor rest = ready(source, &source->file);
    if (!is_compressed(cursor_u32(&rest)))
        return false;
    start_unpacking(source, source->file.ready);
    feed_consume(&source->file, source->file.ready.size);
    source->options.is_cut = true;
    return true;
}

static void report_end(struct source *source)
{
    const char *failure = source->stream ? input_failure(source->stream) : NULL;
    if (failure && input_is_over_limit(source->stream))
        error_format(&source->options.audit->refusal, "%s", failure);
    else if (failure)
        fail(source, &source->file, failure);
    else if (source->options.is_cut || source->file.ready.size || source->unpacked.ready.size)
        audit_cut(source->options.audit, source->file.position);
}

ALWAYS_INLINE bool next_piece(struct source *source, struct stored_record *record)
{
    for (;;) {
        if (source->is_unpacking && take_record(source, &source->unpacked, record))
            return true;
        source->is_unpacking = false;
        if (source->has_failed)
            return false;

        const uint32_t type = take_record(source, &source->file, record);
        if (is_compressed(type)) {
            start_unpacking(source, record->bytes);
        } else if (type) {
            return true;
        } else if (!source->has_failed && !salvage_compressed(source)) {
            report_end(source);
            return false;
        }
    }
}

static uint32_t type_of(const struct source *source, struct bytes record)
{
    struct cursor header = cursor_over(record, source->options.swap);
    return cursor_u32(&header);
}

/* Only simpleperf's own types, and tracing data, can be larger than their header says. */
static bool is_whole_record(const struct source *source, struct bytes bytes)
{
    struct cursor rest = cursor_over(bytes, source->options.swap);
    const uint32_t type = raw_record_take(&rest).type;
    return bytes.size >= RECORD_HEADER_BYTES &&
           (type > TYPE_FIRST_OF_SIMPLEPERF || type == TYPE_TRACING_DATA ||
            (type && type <= TYPE_LAST_OF_KERNEL && !rest.failed && !rest.left));
}

static bool join_pieces(struct source *source, struct stored_record *record)
{
    const struct position position = chunk_position(record->chunk, record->bytes.data);
    AUTO_FREE byte_vector pieces = {0};
    bool has_next = true;
    while (has_next && type_of(source, record->bytes) == TYPE_SPLIT &&
           pieces.count < LIMIT_SPLIT_RECORD_BYTES) {
        if (record->bytes.size > RECORD_HEADER_BYTES)
            vector_append(&pieces, record->bytes.data + RECORD_HEADER_BYTES,
                          record->bytes.size - RECORD_HEADER_BYTES);
        has_next = next_piece(source, record);
    }
    const struct bytes whole = {pieces.items, pieces.count};
    const bool is_whole =
        has_next && type_of(source, record->bytes) == TYPE_SPLIT_END && is_whole_record(source, whole);
    if (is_whole) {
        chunk_release(source->joined);
        source->joined = chunk_of_copy(whole, position, source->options.usage);
        *record = (struct stored_record){source->joined->bytes, source->joined};
    } else {
        audit_damage(source->options.audit, position, "the pieces of a split record make no whole one");
    }
    return is_whole;
}

bool source_next(struct source *source, struct stored_record *record)
{
    return next_piece(source, record) &&
           (type_of(source, record->bytes) != TYPE_SPLIT || join_pieces(source, record));
}

struct bytes source_ahead(struct source *source)
{
    return source->is_unpacking ? source->unpacked.ready : source->file.ready;
}

void source_skip(struct source *source, size_t size)
{
    feed_consume(source->is_unpacking ? &source->unpacked : &source->file, size);
}

uint64_t source_offset(const struct source *source)
{
    return source->file.position.offset;
}
