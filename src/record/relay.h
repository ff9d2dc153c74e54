/*
 * A queue between perf and the converter. The converter pauses whenever it meets a large binary, and a perf
 * that has to wait for it loses samples.
 *
 * A runtime buffers its jitdump until it exits, and without the dump its stacks can be neither unwound nor
 * named. So once the stream names a jitdump, the rest is held back, compressed, until it is released.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { RELAY_SEAM_BYTES = 32 };

/* A zeroed one is empty. */
struct relay {
    struct relay_block *first, *last;
    size_t queued_bytes;               /* as the converter will get them */
    size_t plain_blocks, packed_bytes; /* the memory in use */
    enum { RELAY_FLOWING, RELAY_HOLDING, RELAY_RELEASED } state;
    char seam[2 * RELAY_SEAM_BYTES]; /* the end of one read, and the start of the next */
};

bool relay_has_room(const struct relay *relay);

static inline bool relay_can_drain(const struct relay *relay)
{
    return relay->queued_bytes && relay->state != RELAY_HOLDING;
}

/* One read, or one write. False at the end of the stream, or when nobody reads it any more. */
bool relay_fill(struct relay *relay, int fd);
bool relay_drain(struct relay *relay, int fd);

void relay_clear(struct relay *relay);
