/* Taking a line of perf script's text apart. Nothing is copied, and nothing is terminated. */
#pragma once

#include "base/line_words.h"

/* perf right-aligns an address in this many columns, which sets it apart from names and other numbers. */
enum { ADDRESS_COLUMNS = 16 };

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
