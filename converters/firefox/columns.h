/* The format's tables are objects with a length, which comes first here, and then an array for each column.
 */
#pragma once

#include "base/table.h"
#include "io/json.h"

static inline void open_table(struct json *json, const char *name, size_t length)
{
    json_line(json);
    json_open(json, name, '{');
    json_number(json, "length", length);
}

static inline void write_constant_column(struct json *json, const char *name, const char *value,
                                         size_t length)
{
    json_open(json, name, '[');
    for (size_t row = 0; row < length; row++)
        json_literal(json, NULL, value);
    json_close(json, ']');
}

static inline void write_index(struct json *json, uint32_t index)
{
    if (index == NO_ID)
        json_literal(json, NULL, "null");
    else
        json_number(json, NULL, index);
}

static inline void write_milliseconds(struct json *json, const char *key, uint64_t time_ns)
{
    json_decimal(json, key, time_ns / 1000000, time_ns % 1000000, 6);
}
