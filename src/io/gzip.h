/*
 * Writes one gzip member, deflating its blocks in parallel.
 *
 * Each block is compressed alone and ends on a byte boundary, so the bytes depend on where the caller cuts
 * the blocks and not on the number of threads.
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
