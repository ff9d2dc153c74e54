#include "io/json.h"

#include "base/text.h"

enum { LEVELS_IN_LINES = 2, MOST_DIGITS = 20 };

static void put(struct json *json, const char *text, size_t length)
{
    json->bytes += length;
    if (json->output)
        output_write(json->output, text, length);
}

static void put_text(struct json *json, const char *text)
{
    put(json, text, strlen(text));
}

static void begin_item(struct json *json, const char *key)
{
    const bool is_indented = json->is_for_people && json->depth && json->depth <= LEVELS_IN_LINES;
    if (json->follows_item)
        put(json, ", ", 1 + (json->is_for_people && !is_indented));
    if (json->starts_line || is_indented)
        put(json, "\n    ", 1 + 2 * json->depth * is_indented);
    if (key) {
        put(json, "\"", 1);
        put_text(json, key);
        put(json, "\": ", 2 + json->is_for_people);
    }
    json->follows_item = true;
    json->starts_line = false;
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_item(json, key);
    put(json, &bracket, 1);
    json->follows_item = false;
    json->depth++;
}

void json_close(struct json *json, char bracket)
{
    if (--json->depth < LEVELS_IN_LINES && json->is_for_people)
        put(json, "\n  ", 1 + 2 * json->depth);
    put(json, &bracket, 1);
    put(json, "\n", !json->depth);
    json->follows_item = true;
}

void json_string(struct json *json, const char *key, const char *text)
{
    AUTO_FREE char *escaped = text_escape(text, TEXT_JSON);
    json_literal(json, key, "\"");
    put_text(json, escaped);
    put(json, "\"", 1);
}

/* Traces hold millions of numbers, and printf would be most of their cost. */
void json_decimal(struct json *json, const char *key, uint64_t whole, uint64_t fraction, unsigned places)
{
    char text[2 * MOST_DIGITS + 1], *end = text + sizeof text, *start = end;
    if (fraction) {
        for (; places; places--, fraction /= 10)
            *--start = (char)('0' + fraction % 10);
        *--start = '.';
        while (end[-1] == '0')
            end--;
    }
    do
        *--start = (char)('0' + whole % 10);
    while (whole /= 10);
    begin_item(json, key);
    put(json, start, (size_t)(end - start));
}

void json_number(struct json *json, const char *key, uint64_t number)
{
    json_decimal(json, key, number, 0, 0);
}

void json_signed(struct json *json, const char *key, int64_t number)
{
    if (number < 0)
        json_format(json, key, "%lld", (long long)number);
    else
        json_number(json, key, (uint64_t)number);
}

void json_bool(struct json *json, const char *key, bool value)
{
    json_literal(json, key, value ? "true" : "false");
}

void json_literal(struct json *json, const char *key, const char *text)
{
    begin_item(json, key);
    put_text(json, text);
}

void json_format(struct json *json, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    json_literal(json, key, text);
}
