/* Strings that are all freed together and never move. A zeroed arena is empty. */
#pragma once

#include <stddef.h>

#include "base/attributes.h"

struct arena {
    struct arena_block *blocks;
    size_t used, capacity; /* of the newest block */
};

/* A terminated copy of `length` bytes. */
const char *arena_copy(struct arena *arena, const char *text, size_t length);
const char *arena_string(struct arena *arena, const char *text);
PRINTF_LIKE(2) const char *arena_format(struct arena *arena, const char *format, ...);
void arena_free(struct arena *arena);
