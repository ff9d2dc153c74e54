/*
 * A queue between perf and the converter. The converter pauses whenever it meets a large binary, and a perf
 * that has to wait for it loses samples.
 */
#pragma once

#include "base/vector.h"

/* A zeroed one is empty. */
struct relay {
    struct relay_block *first, *last;
    size_t queued_bytes, blocks;
};

/* A file that gets all that is drained, unless `fd` is -1, until a write fails. */
struct relay_copy {
    int fd, first_errno;
};

bool relay_has_room(const struct relay *relay);

/* One read, or one write. False at the end of the stream, or when nobody reads it any more. */
bool relay_fill(struct relay *relay, int fd);
bool relay_drain(struct relay *relay, int fd, struct relay_copy *copy);

void relay_add(struct relay *relay, const uint8_t *bytes, size_t size);

/* Empties it. The caller frees the result. */
byte_vector relay_take_all(struct relay *relay);

void relay_clear(struct relay *relay);
