/* Decodes what an event's attr lays out: samples, and the trailers of other records. */
#pragma once

#include "ingest/events/catalog.h"
#include "ingest/record.h"

/* The time by which to sort the first of these records; 0 if there is none. */
uint64_t decode_time(const struct catalog *catalog, struct bytes records);

/* The running totals that a sample read, if it did: of its own counter, or of each in its group. */
struct counter_values {
    struct cursor entries; /* each begins with the 64-bit value */
    size_t entry_size, id_offset;
};

/* False if the record is malformed, or belongs to no event. */
MUST_CHECK bool decode_sample(const struct catalog *catalog, struct bytes bytes, struct record *record,
                              struct counter_values *counters);

/*
 * For samples that need nothing but decoding. `record` must be an earlier result, or have NO_ID for its
 * event. Returns the size of the first of `records`, or 0 if it is no such sample.
 */
size_t decode_plain_sample(const struct catalog *catalog, struct bytes records, struct record *record);

/* Fills in what all of the kernel's other records have: mode, event, thread, cpu and time. */
void decode_trailer(const struct catalog *catalog, struct raw_record raw, struct record *record);
