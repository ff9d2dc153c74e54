#include "arch/arm64_text.h"

#include <inttypes.h>

#include "base/text.h"

enum { LAST_REGISTER = 31, DOUBLE_WORD = 3 };

static uint32_t bits(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((1U << count) - 1);
}

static void append_register(char_vector *text, bool is_wide, uint32_t number)
{
    text_append(text, "%c", is_wide ? 'x' : 'w');
    if (number == LAST_REGISTER)
        text_append(text, "zr, ");
    else
        text_append(text, "%u, ", number);
}

/* These guard return addresses and jumps, in most functions of some distributions. */
static bool spell_guard(uint32_t word, char_vector *text)
{
    static const struct {
        uint32_t word;
        const char *text;
    } guards[] = {
        {0xd503233f, "paciasp"}, {0xd50323bf, "autiasp"}, {0xd503237f, "pacibsp"}, {0xd50323ff, "autibsp"},
        {0xd65f0bff, "retaa"},   {0xd65f0fff, "retab"},   {0xd50320ff, "xpaclri"}, {0xd503241f, "bti"},
        {0xd503245f, "bti c"},   {0xd503249f, "bti j"},   {0xd50324df, "bti jc"},
    };
    for (size_t i = 0; i < COUNT_OF(guards); i++) {
        if (guards[i].word == word) {
            text_append(text, "%s", guards[i].text);
            return true;
        }
    }
    return false;
}

/* Where a contended lock spends its time. */
static bool spell_atomic(uint32_t word, char_vector *text)
{
    static const char *const operations[] = {"add", "clr", "eor", "set", "smax", "smin", "umax", "umin"};
    static const char *const sizes[] = {"b", "h", "", ""};
    const uint32_t size = bits(word, 30, 2), result = bits(word, 0, 5), base = bits(word, 5, 5);
    const bool compares = (word & 0x3fa07c00) == 0x08a07c00, swaps = (word & 0x3f20fc00) == 0x38208000;
    if (!compares && !swaps && (word & 0x3f208c00) != 0x38200000)
        return false;
    const bool acquires = bits(word, compares ? 22 : 23, 1), releases = bits(word, compares ? 15 : 22, 1);
    const bool only_stores = !compares && !swaps && !acquires && result == LAST_REGISTER;
    if (compares || swaps)
        text_append(text, "%s", compares ? "cas" : "swp");
    else
        text_append(text, "%s%s", only_stores ? "st" : "ld", operations[bits(word, 12, 3)]);
    text_append(text, "%s%s%s ", acquires ? "a" : "", releases ? "l" : "", sizes[size]);
    append_register(text, size == DOUBLE_WORD, bits(word, 16, 5));
    if (!only_stores)
        append_register(text, size == DOUBLE_WORD, result);
    if (base == LAST_REGISTER)
        text_append(text, "[sp]");
    else
        text_append(text, "[x%u]", base);
    return true;
}

/* movz and movn, by the constant that they give. */
static bool spell_constant(uint32_t word, char_vector *text)
{
    const bool is_wide = bits(word, 31, 1), inverts = !bits(word, 30, 1);
    const unsigned shift = 16 * bits(word, 21, 2);
    if ((word & 0x3f800000) != 0x12800000 || (!is_wide && shift >= 32))
        return false;
    const uint64_t given = (uint64_t)bits(word, 5, 16) << shift;
    text_append(text, "mov ");
    append_register(text, is_wide, bits(word, 0, 5));
    text_append(text, "#0x%" PRIx64, (inverts ? ~given : given) & (is_wide ? UINT64_MAX : UINT32_MAX));
    return true;
}

bool arm64_spell(uint32_t word, char_vector *text)
{
    return spell_guard(word, text) || spell_atomic(word, text) || spell_constant(word, text);
}
