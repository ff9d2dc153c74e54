/*
 * The checked reader through which all binary input passes.
 *
 * A read past the end yields zero and sets `failed`, which stays set: a decoder reads like the layout that
 * it decodes, and checks once.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/attributes.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Borrowed memory. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

struct cursor {
    const uint8_t *at;
    size_t left;
    bool swap; /* the input's byte order is not the host's */
    bool failed;
};

static inline struct cursor cursor_over(struct bytes bytes, bool swap)
{
    return (struct cursor){.at = bytes.data, .left = bytes.size, .swap = swap};
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

/* The next `size` bytes, or none. */
ALWAYS_INLINE struct bytes cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        cursor_fail(cursor);
        return (struct bytes){0};
    }
    const struct bytes bytes = {cursor->at, size};
    if (size) {
        cursor->at += size;
        cursor->left -= size;
    }
    return bytes;
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size)
{
    cursor_bytes(cursor, size);
}

/* A cursor over the next `count` items, which has failed if they are not all there. */
ALWAYS_INLINE struct cursor cursor_array(struct cursor *cursor, uint64_t count, size_t item_size)
{
    uint64_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        size = UINT64_MAX;
    const struct bytes part = cursor_bytes(cursor, size);
    return (struct cursor){part.data, part.size, cursor->swap, cursor->failed};
}

static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    return cursor_array(cursor, size, 1);
}

/* A cursor over `size` bytes that lie `offset` bytes ahead. */
static inline struct cursor cursor_slice(struct cursor cursor, uint64_t offset, uint64_t size)
{
    cursor_skip(&cursor, offset);
    return cursor_take(&cursor, size);
}

ALWAYS_INLINE void cursor_copy(struct cursor *cursor, void *target, size_t size)
{
    const struct bytes bytes = cursor_bytes(cursor, size);
    if (bytes.size)
        memcpy(target, bytes.data, size);
}

ALWAYS_INLINE uint8_t cursor_u8(struct cursor *cursor)
{
    uint8_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

ALWAYS_INLINE uint16_t cursor_u16(struct cursor *cursor)
{
    uint16_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swap ? __builtin_bswap16(value) : value;
}

ALWAYS_INLINE uint32_t cursor_u32(struct cursor *cursor)
{
    uint32_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swap ? __builtin_bswap32(value) : value;
}

ALWAYS_INLINE uint64_t cursor_u64(struct cursor *cursor)
{
    uint64_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swap ? __builtin_bswap64(value) : value;
}

/* An unsigned number of 8 bytes if `size` says so, else of 4. */
ALWAYS_INLINE uint64_t cursor_word(struct cursor *cursor, size_t size)
{
    return size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

/* Item `index` of the 64-bit numbers ahead, or zero; the cursor stays. */
ALWAYS_INLINE uint64_t cursor_u64_at(struct cursor cursor, size_t index)
{
    cursor_array(&cursor, index, sizeof(uint64_t));
    return cursor_u64(&cursor);
}

ALWAYS_INLINE uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = cursor_u8(cursor);
        if (shift < 64)
            value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
    }
}

static inline uint64_t cursor_uleb128(struct cursor *cursor)
{
    return cursor_leb128(cursor, false);
}

static inline int64_t cursor_sleb128(struct cursor *cursor)
{
    return (int64_t)cursor_leb128(cursor, true);
}

/* A terminated string, borrowed from the input; "" on failure. */
static inline const char *cursor_string(struct cursor *cursor)
{
    const uint8_t *end = cursor->left ? memchr(cursor->at, 0, cursor->left) : NULL;
    if (!end) {
        cursor_fail(cursor);
        return "";
    }
    const char *text = (const char *)cursor->at;
    cursor_skip(cursor, (size_t)(end - cursor->at) + 1);
    return text;
}
