/* JSON that is either written or only measured, by the same code, so that the measure is exact. */
#pragma once

#include "io/output.h"

struct json {
    struct output *output; /* NULL while measuring */
    uint64_t bytes;
};

void json_raw(struct json *json, const char *text);
void json_string(struct json *json, const char *text);
void json_number(struct json *json, uint64_t number);
/* null for NO_ID. */
void json_index(struct json *json, uint32_t index);
void json_milliseconds(struct json *json, uint64_t time_ns);

/* The format's tables are objects with a length, which comes first here, and then an array for each column.
 */
void json_begin_table(struct json *json, const char *name, size_t length);
void json_constant_column(struct json *json, const char *name, const char *value, size_t length);
void json_begin_column(struct json *json, const char *name);

/* Runs the statement, which writes one value, for each `row` of a vector. */
#define json_column(json, name, row, rows, statement)                                                        \
    do {                                                                                                     \
        json_begin_column(json, name);                                                                       \
        vector_each (row, rows) {                                                                            \
            json_raw(json, (row) == (rows)->items ? "" : ",");                                               \
            statement;                                                                                       \
        }                                                                                                    \
        json_raw(json, "]");                                                                                 \
    } while (0)
