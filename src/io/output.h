/* A buffered, optionally gzipped output. Writes never fail: the first error is kept for output_finish. */
#pragma once

#include <stdint.h>

#include "base/workers.h"
#include "io/destination.h"

struct output;

struct output_options {
    bool gzip;
    bool in_place; /* even a regular file, for a reader that already holds it open */
    struct workers *workers;
};

/* "-" is standard output. NULL on failure. */
struct output *output_open(const char *path, struct output_options options, struct error *error);

/* For committing it, once every output is finished. */
struct destination *output_destination(struct output *output);

void output_write(struct output *output, const void *data, size_t size);
void output_text(struct output *output, const char *text);
void output_u64(struct output *output, uint64_t value);
PRINTF_LIKE(2) void output_format(struct output *output, const char *format, ...);

MUST_CHECK bool output_finish(struct output *output, struct error *error);

/* Discards what was not committed. */
void output_free(struct output *output);
