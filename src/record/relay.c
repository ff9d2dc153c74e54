#include "record/relay.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/memory.h"

enum { BLOCK_BYTES = 1 << 20, MOST_PLAIN_BLOCKS = 256, MOST_PACKED_BYTES = 1 << 30, FASTEST_LEVEL = 1 };

struct relay_block {
    struct relay_block *next;
    char *bytes;
    size_t start, end;
    size_t packed_size; /* 0: it is plain */
};

bool relay_has_room(const struct relay *relay)
{
    return relay->plain_blocks < MOST_PLAIN_BLOCKS || relay->last->end < BLOCK_BYTES;
}

/* A copied stack may hold such a name too. That only costs time, so the records need not be parsed. */
static bool names_jitdump(const char *bytes, size_t size)
{
    static const char head[] = "/jit-", tail[] = ".dump";
    const char *end = bytes + size;
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), head, strlen(head)));) {
        for (at += strlen(head); at < end && isdigit((unsigned char)*at);)
            at++;
        if ((size_t)(end - at) >= strlen(tail) && memcmp(at, tail, strlen(tail)) == 0)
            return true;
    }
    return false;
}

static void look_for_jitdump(struct relay *relay, const char *bytes, size_t size)
{
    const size_t edge = MIN(size, RELAY_SEAM_BYTES);
    memcpy(relay->seam + RELAY_SEAM_BYTES, bytes, edge);
    if (names_jitdump(relay->seam, RELAY_SEAM_BYTES + edge) || names_jitdump(bytes, size))
        relay->state = RELAY_HOLDING;
    memmove(relay->seam, relay->seam + edge, RELAY_SEAM_BYTES - edge);
    memcpy(relay->seam + RELAY_SEAM_BYTES - edge, bytes + size - edge, edge);
}

static void pack(struct relay *relay, struct relay_block *block)
{
    const size_t bound = ZSTD_compressBound(BLOCK_BYTES);
    char *packed = memory_resize(NULL, bound, 1);
    block->packed_size = ZSTD_compress(packed, bound, block->bytes, BLOCK_BYTES, FASTEST_LEVEL);
    if (ZSTD_isError(block->packed_size))
        memory_exhausted();
    free(block->bytes);
    block->bytes = memory_resize(packed, block->packed_size, 1);
    relay->packed_bytes += block->packed_size;
    relay->plain_blocks--;
}

static void unpack(struct relay *relay, struct relay_block *block)
{
    char *plain = memory_resize(NULL, BLOCK_BYTES, 1);
    if (ZSTD_isError(ZSTD_decompress(plain, BLOCK_BYTES, block->bytes, block->packed_size)))
        memory_exhausted();
    free(block->bytes);
    relay->packed_bytes -= block->packed_size;
    relay->plain_blocks++;
    block->bytes = plain;
    block->packed_size = 0;
}

bool relay_fill(struct relay *relay, int fd)
{
    if (!relay->last || relay->last->end == BLOCK_BYTES) {
        struct relay_block *added = memory_new(1, sizeof *added);
        added->bytes = memory_resize(NULL, BLOCK_BYTES, 1);
        *(relay->last ? &relay->last->next : &relay->first) = added;
        relay->last = added;
        relay->plain_blocks++;
    }
    struct relay_block *block = relay->last;
    const ssize_t size = read(fd, block->bytes + block->end, BLOCK_BYTES - block->end);
    if (size <= 0)
        return false;
    if (relay->state == RELAY_FLOWING)
        look_for_jitdump(relay, block->bytes + block->end, (size_t)size);
    block->end += (size_t)size;
    relay->queued_bytes += (size_t)size;
    if (relay->state == RELAY_HOLDING && block->end == BLOCK_BYTES)
        pack(relay, block);
    if (relay->packed_bytes > MOST_PACKED_BYTES)
        relay->state = RELAY_RELEASED;
    return true;
}

static void drop_first(struct relay *relay)
{
    struct relay_block *block = relay->first;
    relay->first = block->next;
    relay->last = relay->first ? relay->last : NULL;
    relay->plain_blocks--;
    free(block->bytes);
    free(block);
}

bool relay_drain(struct relay *relay, int fd)
{
    struct relay_block *block = relay->first;
    if (block->packed_size)
        unpack(relay, block);
    const ssize_t size = write(fd, block->bytes + block->start, block->end - block->start);
    if (size < 0)
        return errno == EAGAIN;
    block->start += (size_t)size;
    relay->queued_bytes -= (size_t)size;
    if (block->start == block->end && block->next)
        drop_first(relay);
    else if (block->start == block->end)
        block->start = block->end = 0;
    return true;
}

void relay_clear(struct relay *relay)
{
    while (relay->first)
        drop_first(relay);
    *relay = (struct relay){0};
}
