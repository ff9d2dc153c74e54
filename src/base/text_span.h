/* Text that is borrowed and not terminated. */
#pragma once

#include "base/cursor.h"
#include "base/memory.h"

/* All the bytes, NULs among them too, and then a NUL. The caller frees it. */
static inline char *terminated_copy(struct bytes text)
{
    char *copy = memory_new(text.size + 1, 1);
    return text.size ? memcpy(copy, text.data, text.size) : copy;
}

static inline bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline struct bytes span_from(struct bytes text, size_t start)
{
    return (struct bytes){text.data + start, text.size - start};
}

static inline struct bytes span_before(struct bytes text, const uint8_t *end)
{
    return (struct bytes){text.data, (size_t)(end - text.data)};
}

static inline struct bytes span_after(struct bytes text, struct bytes part)
{
    return span_from(text, (size_t)(part.data - text.data) + part.size);
}

static inline struct bytes span_trim_start(struct bytes text)
{
    while (text.size && is_space(text.data[0]))
        text = span_from(text, 1);
    return text;
}

static inline struct bytes span_trim_end(struct bytes text)
{
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline struct bytes span_trim(struct bytes text)
{
    return span_trim_start(span_trim_end(text));
}

static inline bool span_starts_with(struct bytes text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline bool span_ends_with(struct bytes text, const char *suffix)
{
    return text.size >= strlen(suffix) &&
           span_starts_with(span_from(text, text.size - strlen(suffix)), suffix);
}

static inline bool span_is(struct bytes text, const char *whole)
{
    return text.size == strlen(whole) && span_starts_with(text, whole);
}

/* These two give NULL if it is not there. */
static inline const uint8_t *span_find(struct bytes text, const char *part)
{
    return text.size ? memmem(text.data, text.size, part, strlen(part)) : NULL;
}

static inline const uint8_t *span_find_last(struct bytes text, const char *part)
{
    const uint8_t *at;
    for (size_t left = text.size; left && (at = memrchr(text.data, *part, left));
         left = (size_t)(at - text.data))
        if (span_starts_with(span_after(text, (struct bytes){at, 0}), part))
            return at;
    return NULL;
}
