/*
 * A buffered, optionally gzipped output that ends up whole or not at all.
 *
 * A regular file is written beside its target and renamed by output_commit; pipes and devices are written in
 * place. Writes never fail: the first error is kept for output_finish.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/workers.h"

struct output;

struct output_options {
    bool gzip;
    bool in_place; /* even a regular file, for a reader that already holds it open */
    struct workers *workers;
};

/* "-" is standard output. NULL on failure. */
struct output *output_open(const char *path, struct output_options options, struct error *error);

/* The file that holds the bytes until output_commit, or NULL. */
const char *output_temporary_path(const struct output *output);

void output_write(struct output *output, const void *data, size_t size);
void output_text(struct output *output, const char *text);
void output_u64(struct output *output, uint64_t value);
PRINTF_LIKE(2) void output_format(struct output *output, const char *format, ...);

/* A quoted, escaped JSON string. */
void output_json_string(struct output *output, const char *text);

/* Finishing and committing are apart so that no target is replaced before every output is safely written. */
MUST_CHECK bool output_finish(struct output *output, struct error *error);
MUST_CHECK bool output_commit(struct output *output, struct error *error);

/* Discards what was not committed. */
void output_free(struct output *output);
