#include "base/text.h"

#include <stdio.h>
#include <strings.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xfffd, LONGEST_REPOSITORY = 140 };

struct character {
    uint32_t code;
    size_t size, columns;
};

static struct character character_at(const char *text)
{
    if ((uint8_t)*text < 0x80)
        return (struct character){(uint8_t)*text, 1, 1};
    utf8proc_int32_t code;
    const utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), &code);
    return size < 0 ? (struct character){REPLACEMENT_CHARACTER, 1, 1}
                    : (struct character){(uint32_t)code, (size_t)size, (size_t)utf8proc_charwidth(code)};
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

/* Unicode's own line ends, what changes the direction of the text after it, and the two that XML forbids. */
static bool is_disruptive(uint32_t code)
{
    const bool turns_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
                                 code == 0x200e || code == 0x200f || code == 0x61c;
    return code == 0x2028 || code == 0x2029 || turns_direction || code == 0xfffe || code == 0xffff;
}

static bool append_escape(char_vector *out, const char *at, uint32_t code, enum text_syntax syntax)
{
    const char *after_backslash = syntax == TEXT_JSON ? "\"\\" : syntax == TEXT_MARKDOWN ? "\\`*[]|~$" : "";
    if (code < 0x80 && strchr(after_backslash, *at))
        text_append(out, "\\%c", *at);
    /* Only "</" and "<!" mean anything inside a script element, and C++ names are full of other "<". */
    else if (is_disruptive(code) ||
             (syntax == TEXT_JSON && (is_control(code) || (code == '<' && (at[1] == '/' || at[1] == '!')))))
        text_append(out, "\\u%04x", code);
    else if (is_control(code))
        text_append(out, "\\x%02x", code);
    else if ((syntax == TEXT_XML || syntax == TEXT_MARKDOWN) && code < 0x80 && strchr("<>&\"", *at))
        text_append(out, "&%s;", code == '<' ? "lt" : code == '>' ? "gt" : code == '&' ? "amp" : "quot");
    else
        return false;
    return true;
}

static bool is_word_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* In Markdown an underscore inside a word marks nothing, and most names have one. */
static bool starts_emphasis(const char *text, const char *at)
{
    return *at == '_' && (at == text || !is_word_byte(at[-1]) || !is_word_byte(at[1]));
}

/*
 * Forges make links of "@user", "#12", "GH-12", "www." and "a@b.c" even when they are escaped, and of any
 * URL. Whether one of those has begun with the character at `at`.
 */
static bool starts_link(const char *text, const char *at)
{
    const bool starts_word = at == text || !is_word_byte(at[-1]),
               precedes_digit = at[1] >= '0' && at[1] <= '9';
    const size_t before = (size_t)(at - text);
    switch (*at) {
    case '@':
        return at[1] && (starts_word || at[1 + strcspn(at + 1, ". @")] == '.');
    case '#':
    case '!':
        return precedes_digit && (starts_word || memchr(at - MIN(before, LONGEST_REPOSITORY), '/',
                                                        MIN(before, LONGEST_REPOSITORY)));
    case '-':
        return precedes_digit && before >= 2 && strncasecmp(at - 2, "GH", 2) == 0;
    case ':':
        return text_starts_with(at, "://");
    case 'w':
    case 'W':
        return before >= 2 && strncasecmp(at - 2, "www.", 4) == 0;
    default:
        return false;
    }
}

void text_append_escaped(char_vector *out, const char *text, enum text_syntax syntax)
{
    for (const char *at = text; *at;) {
        const struct character character = character_at(at);
        if (syntax == TEXT_MARKDOWN && starts_emphasis(text, at))
            vector_push(out, '\\');
        if (character.code == REPLACEMENT_CHARACTER)
            vector_append(out, "\xef\xbf\xbd", 3);
        else if (syntax == TEXT_PLAIN || is_word_byte(*at) || !append_escape(out, at, character.code, syntax))
            vector_append(out, at, character.size);
        if (syntax == TEXT_MARKDOWN && starts_link(text, at))
            text_append(out, "&#8203;");
        at += character.size;
    }
    vector_reserve(out, 1);
    out->items[out->count] = '\0';
}

char *text_escape(const char *text, enum text_syntax syntax)
{
    char_vector out = {0};
    text_append_escaped(&out, text, syntax);
    return out.items;
}

void text_append(char_vector *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    const size_t size = strlen(text) + 1;
    vector_append(out, text, size);
    out->count--;
}

size_t text_fit(const char *text, size_t columns)
{
    size_t size = 0;
    while (text[size]) {
        const struct character character = character_at(text + size);
        if (character.columns > columns)
            break;
        columns -= character.columns;
        size += character.size;
    }
    return size;
}

size_t text_columns(const char *text)
{
    size_t columns = 0;
    while (*text) {
        const struct character character = character_at(text);
        columns += character.columns;
        text += character.size;
    }
    return columns;
}

struct short_text text_duration(double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && (nanoseconds >= 1000 || nanoseconds <= -1000); unit++)
        nanoseconds /= 1000;
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit ? 2 : 0, nanoseconds, units[unit]);
    return result;
}

char *text_next_line(char **rest, char *end)
{
    char *line = *rest;
    if (!line || line >= end)
        return NULL;
    char *stop = memchr(line, '\n', (size_t)(end - line));
    *rest = stop ? stop + 1 : end;
    stop = stop ? stop : end;
    if (stop > line && stop[-1] == '\r')
        stop--;
    *stop = '\0';
    return line;
}

bool text_is_any(const char *text, const char *const *texts)
{
    while (*texts && !text_equal(text, *texts))
        texts++;
    return *texts;
}

bool text_starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

bool text_holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}
