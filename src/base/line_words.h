/* Taking apart a line of text, as the readers of perf maps, kallsyms and the like do. */
#pragma once

#include "base/text_span.h"

static inline char *skip_blanks(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* -1 for any other character. */
static inline int hex_digit_value(char character)
{
    static const uint8_t values_plus_one[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    return values_plus_one[(uint8_t)character] - 1;
}

/* Takes a hexadecimal number, with or without "0x", and the blanks that must follow it. Unlike strtoull it
 * refuses a sign and an overflow. */
static inline bool take_hex_field(char **text, uint64_t *value)
{
    char *digits = skip_blanks(*text);
    if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))
        digits += 2;
    char *end = digits;
    uint64_t number = 0;
    for (int digit; (digit = hex_digit_value(*end)) >= 0 && number >> 60 == 0; end++)
        number = number << 4 | (unsigned)digit;
    *value = number;
    *text = skip_blanks(end);
    return end > digits && *text > end;
}
