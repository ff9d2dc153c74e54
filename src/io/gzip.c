#include "io/gzip.h"

#include <endian.h>
#include <libdeflate.h>
#include <zlib.h>

#include "base/vector.h"

/* An output up to this size is held back for libdeflate, which takes only whole streams. */
enum { MOST_HELD_BYTES = 32 << 20, BLOCK_BYTES = 1 << 18 };

/* Profiles repeat themselves so plainly that higher levels cost far more time than they save space. */
enum { LEVEL = 1, RAW_DEFLATE = -15, MEMORY_LEVEL = 9, FLUSH_BYTES = 16, BLOCKS_IN_FLIGHT = 8 };

enum { GOOD_MATCH = 16, LONGEST_INDEXED_MATCH = 0, MATCHES_TRIED = 2 };

/* Starting afresh before zlib's window is full spares it sliding its tables, and costs under 1% in size. */
enum { PIECE_BYTES = 60 << 10 };

struct block {
    struct task task;
    byte_vector plain, deflated;
    uLong crc;
};

struct gzip {
    struct workers *workers;
    gzip_sink *sink;
    void *context;
    byte_vector held; /* all so far, unless a block has been started */
    struct block ring[BLOCKS_IN_FLIGHT];
    size_t started, written;
    uLong crc;
    uint64_t plain_size;
};

static void deflate_block(void *argument)
{
    struct block *block = argument;
    z_stream stream = {.next_in = block->plain.items};
    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    /* The first matches that are found are nearly as good as the best. */
    deflateTune(&stream, GOOD_MATCH, LONGEST_INDEXED_MATCH, GOOD_MATCH, MATCHES_TRIED);
    block->deflated.count = 0;
    while (stream.total_in < block->plain.count) {
        stream.avail_in = (uInt)MIN(block->plain.count - stream.total_in, PIECE_BYTES);
        stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in) + FLUSH_BYTES;
        vector_reserve(&block->deflated, stream.avail_out);
        stream.next_out = block->deflated.items + block->deflated.count;
        deflate(&stream, Z_FULL_FLUSH);
        block->deflated.count = stream.total_out;
    }
    deflateEnd(&stream);
    block->crc = libdeflate_crc32(0, block->plain.items, block->plain.count);
}

static void write_oldest(struct gzip *gzip)
{
    struct block *block = &gzip->ring[gzip->written++ % BLOCKS_IN_FLIGHT];
    task_wait(gzip->workers, &block->task);
    gzip->crc = crc32_combine(gzip->crc, block->crc, (z_off_t)block->plain.count);
    gzip->plain_size += block->plain.count;
    gzip->sink(gzip->context, (struct bytes){block->deflated.items, block->deflated.count});
}

struct gzip *gzip_new(struct workers *workers, gzip_sink *sink, void *context)
{
    static const uint8_t header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    struct gzip *gzip = memory_new(1, sizeof *gzip);
    *gzip = (struct gzip){.workers = workers, .sink = sink, .context = context};
    sink(context, (struct bytes){header, sizeof header});
    return gzip;
}

static void start_block(struct gzip *gzip, struct bytes block)
{
    if (gzip->started - gzip->written == BLOCKS_IN_FLIGHT)
        write_oldest(gzip);
    struct block *next = &gzip->ring[gzip->started++ % BLOCKS_IN_FLIGHT];
    next->plain.count = 0;
    vector_append(&next->plain, block.data, block.size);
    task_start(gzip->workers, &next->task, deflate_block, next);
}

void gzip_add_block(struct gzip *gzip, struct bytes block)
{
    byte_vector *held = &gzip->held;
    if (!gzip->started && held->count + block.size <= MOST_HELD_BYTES) {
        /* Room that is never touched costs nothing, whereas growing would copy. */
        if (held->count && held->capacity < MOST_HELD_BYTES) {
            vector_reserve(held, MOST_HELD_BYTES - held->count);
            memory_expect_filling(held->items, held->capacity);
        }
        vector_append(held, block.data, block.size);
        return;
    }
    for (size_t at = 0; at < held->count; at += BLOCK_BYTES)
        start_block(gzip, (struct bytes){held->items + at, MIN(held->count - at, BLOCK_BYTES)});
    vector_free(held);
    start_block(gzip, block);
}

/* Even of nothing, this makes the final block. */
static void write_held(struct gzip *gzip)
{
    const byte_vector held = gzip->held;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor)
        memory_exhausted();
    const size_t room = libdeflate_deflate_compress_bound(compressor, held.count);
    AUTO_FREE uint8_t *deflated = memory_resize(NULL, room, 1);
    gzip->sink(gzip->context, (struct bytes){deflated, libdeflate_deflate_compress(
                                                           compressor, held.count ? held.items : deflated,
                                                           held.count, deflated, room)});
    libdeflate_free_compressor(compressor);
    if (held.count)
        gzip->crc = libdeflate_crc32(0, held.items, held.count);
    gzip->plain_size += held.count;
    vector_free(&gzip->held);
}

void gzip_finish(struct gzip *gzip)
{
    while (gzip->written < gzip->started)
        write_oldest(gzip);
    write_held(gzip);
    const uint32_t trailer[] = {htole32((uint32_t)gzip->crc), htole32((uint32_t)gzip->plain_size)};
    gzip->sink(gzip->context, (struct bytes){(const uint8_t *)trailer, sizeof trailer});
}

void gzip_free(struct gzip *gzip)
{
    if (!gzip)
        return;
    for (struct block *block = gzip->ring; block < gzip->ring + BLOCKS_IN_FLIGHT; block++) {
        task_cancel(gzip->workers, &block->task);
        vector_free(&block->plain);
        vector_free(&block->deflated);
    }
    vector_free(&gzip->held);
    free(gzip);
}
