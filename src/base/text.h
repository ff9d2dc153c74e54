/* Making untrusted names safe to show, and small string helpers. */
#pragma once

#include <stdbool.h>

#include "base/vector.h"

enum text_syntax {
    TEXT_PLAIN,    /* valid UTF-8, nothing more */
    TEXT_VISIBLE,  /* control characters as \xNN: for terminals and line-based formats */
    TEXT_JSON,     /* the inside of a JSON string; also safe inside an HTML script element */
    TEXT_XML,      /* visible, as character data or an attribute value */
    TEXT_MARKDOWN, /* visible, inside a table cell */
};

/* Appends `text`, and a NUL that `count` leaves out. Bytes that are not UTF-8 become U+FFFD. */
void text_append_escaped(char_vector *out, const char *text, enum text_syntax syntax);

/* The same as a new string, which the caller frees. */
char *text_escape(const char *text, enum text_syntax syntax);

/* Appends formatted text, and a NUL that `count` leaves out. */
PRINTF_LIKE(2) void text_append(char_vector *out, const char *format, ...);

/* How many bytes of `text` fit in `columns` terminal columns, without cutting a character. */
size_t text_fit(const char *text, size_t columns);
size_t text_columns(const char *text);

#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"

struct short_text {
    char text[48];
};

/* Such as "1.50 ms". */
struct short_text text_duration(double nanoseconds);

/* Cuts the line at `*rest` off in place, without its LF or CRLF; NULL when no text is left before `end`. */
char *text_next_line(char **rest, char *end);

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

/* A list for the three below. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool text_is_any(const char *text, const char *const *texts);
bool text_starts_with_any(const char *text, const char *const *prefixes);
bool text_holds_any(const char *text, const char *const *parts);
