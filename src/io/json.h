/*
 * JSON that is either written or only measured, by the same code, so that the measure is exact.
 *
 * Commas come by themselves. Each value takes its key, which is NULL in an array and needs no escapes.
 */
#pragma once

#include "io/output.h"

struct json {
    struct output *output; /* NULL while measuring */
    bool is_for_people;    /* spaced, and the outer two levels have an item on each line */
    uint64_t bytes;
    unsigned depth;
    bool follows_item, starts_line;
};

/* The bracket is one of an object or of an array. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* Puts the next item on a line of its own. */
static inline void json_line(struct json *json)
{
    json->starts_line = true;
}

void json_string(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, uint64_t number);
void json_signed(struct json *json, const char *key, int64_t number);
void json_bool(struct json *json, const char *key, bool value);
/* `whole` and then `fraction`, which counts units of the last of `places` decimals. */
void json_decimal(struct json *json, const char *key, uint64_t whole, uint64_t fraction, unsigned places);

/* Text that is JSON already: a value or, without a key, any run of items. */
void json_literal(struct json *json, const char *key, const char *text);
PRINTF_LIKE(3) void json_format(struct json *json, const char *key, const char *format, ...);

/* An array, for each `item` of whose vector the statement writes one value. */
#define json_array(json, key, item, vector, statement)                                                       \
    do {                                                                                                     \
        json_open(json, key, '[');                                                                           \
        vector_each (item, vector)                                                                           \
            statement;                                                                                       \
        json_close(json, ']');                                                                               \
    } while (0)
