#include "ingest/stream/feed.h"

#include "ingest/limits.h"

enum { BUFFER_BYTES = 1 << 18 };

/* With more than this waiting to be sorted, pages are faulted in twice rather than kept. */
#define RESIDENT_BYTES MEBIBYTES(24)

static uint64_t *usage_of(const struct chunk *chunk)
{
    return chunk->mapped_from ? &chunk->usage->mapped_bytes : &chunk->usage->buffer_bytes;
}

struct chunk *chunk_of_copy(struct bytes bytes, struct position position, struct chunk_usage *usage)
{
    struct chunk *chunk = memory_resize(NULL, sizeof *chunk + bytes.size, 1);
    *chunk = (struct chunk){
        {chunk->buffer, bytes.size}, position, .is_unpacked = true, .holders = 1, .usage = usage};
    memcpy(chunk->buffer, bytes.data, bytes.size);
    *usage_of(chunk) += bytes.size;
    return chunk;
}

void chunk_release(struct chunk *chunk)
{
    if (!chunk || --chunk->holders)
        return;
    *usage_of(chunk) -= chunk->bytes.size;
    if (chunk->mapped_from)
        input_evict(chunk->mapped_from, chunk->bytes);
    free(chunk);
}

struct position chunk_position(const struct chunk *chunk, const uint8_t *at)
{
    struct position position = chunk->position;
    position.offset += chunk->is_unpacked ? 0 : (size_t)(at - chunk->bytes.data);
    return position;
}

/* Moves on to a chunk that starts with the bytes that are ready. */
static void replace_chunk(struct feed *feed, size_t size)
{
    struct chunk *chunk = memory_resize(NULL, sizeof *chunk + (feed->mapped_from ? 0 : size), 1);
    *chunk = (struct chunk){
        .bytes = {feed->mapped_from ? feed->mapped.data - feed->ready.size : chunk->buffer, size},
        .position = feed->position,
        .is_unpacked = feed->is_unpacked,
        .holders = 1,
        .mapped_from = feed->mapped_from,
        .usage = feed->usage,
    };
    *usage_of(chunk) += size;
    if (!feed->mapped_from && feed->ready.size)
        memcpy(chunk->buffer, feed->ready.data, feed->ready.size);
    chunk_release(feed->chunk);
    feed->chunk = chunk;
    feed->ready.data = chunk->bytes.data;
}

static void slide_window(struct feed *feed, size_t size)
{
    /* A window that ended within a block of pages would take the start of the next with it, when evicted. */
    const size_t whole_blocks = size + -((uintptr_t)feed->mapped.data + size) % INPUT_BLOCK_BYTES;
    const size_t added = MIN(whole_blocks, feed->mapped.size);
    if (added == 0)
        return;
    if (feed->chunk && feed->usage->mapped_bytes > RESIDENT_BYTES)
        input_evict(feed->mapped_from, feed->chunk->bytes);
    replace_chunk(feed, feed->ready.size + added);
    feed->ready.size += added;
    feed->mapped.data += added;
    feed->mapped.size -= added;
}

static size_t filled_bytes(const struct feed *feed)
{
    return (size_t)(feed->ready.data - feed->chunk->buffer) + feed->ready.size;
}

static void read_stream(struct feed *feed, size_t size)
{
    for (size_t got = 1; got && feed->ready.size < size; feed->ready.size += got) {
        /* Buffers grow with the bytes that have come, and not with the size that a record claims. */
        if (!feed->chunk || filled_bytes(feed) == feed->chunk->bytes.size)
            replace_chunk(feed, MAX(BUFFER_BYTES, MIN(size, 2 * feed->ready.size)));
        const size_t filled = filled_bytes(feed);
        got = feed->read(feed->context, feed->chunk->buffer + filled, feed->chunk->bytes.size - filled);
    }
}

void feed_refill(struct feed *feed, size_t size)
{
    if (feed->mapped_from)
        slide_window(feed, size);
    else
        read_stream(feed, size);
}

void feed_free(struct feed *feed)
{
    chunk_release(feed->chunk);
    feed->chunk = NULL;
}
