/*
 * Writes one gzip member: of several, browsers read only the first.
 *
 * A small one is deflated at its end, in one call. The blocks of a large one are deflated in parallel, each
 * alone and up to a byte boundary, so the bytes depend on where the caller cuts them and not on the threads.
 */
#pragma once

#include "base/cursor.h"
#include "base/workers.h"

struct gzip;

typedef void gzip_sink(void *context, struct bytes bytes);

struct gzip *gzip_new(struct workers *workers, gzip_sink *sink, void *context);
void gzip_add_block(struct gzip *gzip, struct bytes block);
void gzip_finish(struct gzip *gzip);
void gzip_free(struct gzip *gzip);
