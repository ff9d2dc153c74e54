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

bool relay_fill(struct relay *relay, int fd)
{
    if (!relay->last || relay->last->end == BLOCK_BYTES) {
        struct relay_block *added = memory_new(1, sizeof *added);
        *(relay->last ? &relay->last->next : &relay->first) = added;
        relay->last = added;
        relay->blocks++;
    }
    struct relay_block *block = relay->last;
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

bool relay_drain(struct relay *relay, int fd)
{
    struct relay_block *block = relay->first;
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
