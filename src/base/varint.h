/* Writes numbers seven bits to a byte, as cursor_uleb128 reads them. */
#pragma once

#include "base/vector.h"

enum { VARINT_MAX_BYTES = 10 };

static inline size_t varint_size(uint64_t value)
{
    return (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
}

/* Returns the end of what it wrote, which is at most VARINT_MAX_BYTES. */
ALWAYS_INLINE uint8_t *varint_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

ALWAYS_INLINE void varint_append(byte_vector *out, uint64_t value)
{
    vector_reserve(out, VARINT_MAX_BYTES);
    out->count = (size_t)(varint_put(out->items + out->count, value) - out->items);
}
