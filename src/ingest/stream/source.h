/* The records of one file or pipe, in the order written, with those inside compressed records unpacked. */
#pragma once

#include "ingest/format.h"
#include "ingest/stream/feed.h"

struct source;

/* A record where it lies. */
struct stored_record {
    struct bytes bytes;
    struct chunk *chunk;
    struct bytes payload; /* what follows a few kinds of record outside their size */
};

struct source_options {
    struct position start;
    bool swap;
    bool is_cut; /* known to end too soon, even if with a whole record */
    struct chunk_usage *usage;
    struct audit *audit;
};

/* `records` is a part of what input_map gave. The input must outlive the source. */
struct source *source_new_mapped(struct input *input, struct bytes records, struct source_options options);
struct source *source_new_stream(struct input *input, struct source_options options);
void source_free(struct source *source);

/*
 * The record is valid until the next call, or while its chunk is held. False at the end, after which there
 * must be no more calls; the audit is told if the end came too soon.
 */
bool source_next(struct source *source, struct stored_record *record);

/* The bytes that follow the last record in its chunk, as yet unchecked. */
struct bytes source_ahead(struct source *source);

/* Passes whole records among those. */
void source_skip(struct source *source, size_t size);

/* How far into its file it has come. */
uint64_t source_offset(const struct source *source);
