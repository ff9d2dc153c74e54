/*
 * A queue between perf and the converter. The converter pauses whenever it meets a large binary, and a perf
 * that has to wait for it loses samples.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is empty. */
struct relay {
    struct relay_block *first, *last;
    size_t queued_bytes, blocks;
};

bool relay_has_room(const struct relay *relay);

/* One read, or one write. False at the end of the stream, or when nobody reads it any more. */
bool relay_fill(struct relay *relay, int fd);
bool relay_drain(struct relay *relay, int fd);

void relay_clear(struct relay *relay);
