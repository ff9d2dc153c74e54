/* Taking a line of perf script's text apart. Nothing is copied, and nothing is terminated. */
#pragma once

#include "base/line_words.h"

/* perf right-aligns an address in this many columns, which sets it apart from names and other numbers. */
enum { ADDRESS_COLUMNS = 16 };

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

/* Each is empty if there is none. */
static inline struct bytes first_word(struct bytes text)
{
    struct bytes rest = span_trim_start(text), word = {rest.data, 0};
    while (word.size < rest.size && !is_space(rest.data[word.size]))
        word.size++;
    return word;
}

static inline struct bytes last_word(struct bytes text)
{
    text = span_trim_end(text);
    size_t start = text.size;
    while (start && !is_space(text.data[start - 1]))
        start--;
    return span_from(text, start);
}

#define words_each(word, text)                                                                               \
    for (struct bytes word = first_word(text); (word).size; (word) = first_word(span_after(text, word)))

/* How many columns a word of the text takes, with the blanks before it. */
static inline size_t word_columns(struct bytes text, struct bytes word)
{
    const struct bytes before = span_before(text, word.data);
    return before.size - span_trim_end(before).size + word.size;
}

/* The whole word as a number in base 10 or 16, without sign or prefix. */
static inline bool word_number(struct bytes word, unsigned base, uint64_t *value)
{
    uint64_t number = 0;
    for (size_t at = 0; at < word.size; at++) {
        const unsigned digit =
            base == 10 ? word.data[at] - (unsigned)'0' : (unsigned)hex_digit_value((char)word.data[at]);
        if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    *value = number;
    return word.size > 0;
}
