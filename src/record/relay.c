#include "record/relay.h"

#include <errno.h>
#include <unistd.h>

#include "base/memory.h"

enum { BLOCK_BYTES = 1 << 20, MOST_BLOCKS = 256 };

struct relay_block {
    struct relay_block *next;
    size_t start, end;
    char bytes[BLOCK_BYTES];
};

bool relay_has_room(const struct relay *relay)
{
    return relay->blocks < MOST_BLOCKS || relay->last->end < BLOCK_BYTES;
}

static struct relay_block *block_with_room(struct relay *relay)
{
    if (!relay->last || relay->last->end == BLOCK_BYTES) {
        struct relay_block *added = memory_new(1, sizeof *added);
        *(relay->last ? &relay->last->next : &relay->first) = added;
        relay->last = added;
        relay->blocks++;
    }
    return relay->last;
}

void relay_add(struct relay *relay, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        struct relay_block *block = block_with_room(relay);
        part = MIN(size - done, BLOCK_BYTES - block->end);
        memcpy(block->bytes + block->end, bytes + done, part);
        block->end += part;
    }
    relay->queued_bytes += size;
}

bool relay_fill(struct relay *relay, int fd)
{
    struct relay_block *block = block_with_room(relay);
    const ssize_t size = read(fd, block->bytes + block->end, BLOCK_BYTES - block->end);
    if (size <= 0)
        return false;
    block->end += (size_t)size;
    relay->queued_bytes += (size_t)size;
    return true;
}

static void drop_first(struct relay *relay)
{
    struct relay_block *block = relay->first;
    relay->first = block->next;
    relay->last = relay->first ? relay->last : NULL;
    relay->blocks--;
    free(block);
}

static void write_copy(struct relay_copy *copy, const char *bytes, size_t size)
{
    for (size_t done = 0; copy->fd >= 0 && !copy->first_errno && done < size;) {
        const ssize_t written = write(copy->fd, bytes + done, size - done);
        copy->first_errno = written < 0 ? errno : 0;
        done += (size_t)written;
    }
}

bool relay_drain(struct relay *relay, int fd, struct relay_copy *copy)
{
    struct relay_block *block = relay->first;
    const ssize_t size = write(fd, block->bytes + block->start, block->end - block->start);
    if (size < 0)
        return errno == EAGAIN;
    write_copy(copy, block->bytes + block->start, (size_t)size);
    block->start += (size_t)size;
    relay->queued_bytes -= (size_t)size;
    if (block->start == block->end && block->next)
        drop_first(relay);
    else if (block->start == block->end)
        block->start = block->end = 0;
    return true;
}

byte_vector relay_take_all(struct relay *relay)
{
    byte_vector all = {0};
    vector_reserve(&all, relay->queued_bytes);
    for (const struct relay_block *block = relay->first; block; block = block->next)
        vector_append(&all, block->bytes + block->start, block->end - block->start);
    relay_clear(relay);
    return all;
}

void relay_clear(struct relay *relay)
{
    while (relay->first)
        drop_first(relay);
    *relay = (struct relay){0};
}
