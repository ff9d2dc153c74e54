/*
 * A sequence of bytes, seen a chunk at a time, so that a record is always in one piece.
 *
 * A chunk is a window on a mapped file or a buffer filled from a stream. Whoever still needs its bytes holds
 * it, and its memory goes back when the last holder lets go.
 */
#pragma once

#include "ingest/audit.h"
#include "io/input.h"

/* The size of all the chunks of a recording that are still held. */
struct chunk_usage {
    uint64_t mapped_bytes, buffer_bytes;
};

struct chunk {
    struct bytes bytes;
    struct position position; /* of its first byte */
    bool is_unpacked;         /* its bytes have no offsets of their own */
    unsigned holders;
    struct input *mapped_from; /* NULL for a buffer */
    struct chunk_usage *usage;
    uint8_t buffer[];
};

static inline struct chunk *chunk_hold(struct chunk *chunk)
{
    chunk->holders++;
    return chunk;
}

/* A buffer with a copy of bytes that have no place of their own in the file. The caller holds it. */
struct chunk *chunk_of_copy(struct bytes bytes, struct position position, struct chunk_usage *usage);

/* Accepts NULL. */
void chunk_release(struct chunk *chunk);

struct position chunk_position(const struct chunk *chunk, const uint8_t *at);

/* Writes up to `size` bytes, and returns how many. After none, there may be more later. */
typedef size_t feed_reader(void *context, void *buffer, size_t size);

/* Set `usage`, `position`, and either the mapped or the stream members; the rest starts as zero. */
struct feed {
    struct chunk_usage *usage;
    struct position position; /* of the next byte */
    bool is_unpacked;         /* then the owner keeps `position` */

    struct input *mapped_from;
    struct bytes mapped; /* what follows `ready` */

    feed_reader *read;
    void *context;

    struct chunk *chunk;
    struct bytes ready; /* the part of the chunk that is not consumed yet */
};

void feed_refill(struct feed *feed, size_t size);

/* Whether `ready` now has `size` bytes. If not, it has all that there is. */
ALWAYS_INLINE bool feed_want(struct feed *feed, size_t size)
{
    if (feed->ready.size < size)
        feed_refill(feed, size);
    return feed->ready.size >= size;
}

/* The bytes stay valid until the next feed_want, or for as long as their chunk is held. */
ALWAYS_INLINE void feed_consume(struct feed *feed, size_t size)
{
    feed->ready.data += size;
    feed->ready.size -= size;
    feed->position.offset += feed->is_unpacked ? 0 : size;
}

void feed_free(struct feed *feed);
