/*
 * Puts records in time order; those of equal time stay in the order in which they were added.
 *
 * perf copies one CPU's buffer after another, so a recording is a series of runs that are each in order. Only
 * the runs are kept, as stretches of their chunks, and merged through a heap: a record costs no memory here.
 */
#pragma once

#include "ingest/events/catalog.h"
#include "ingest/stream/source.h"

struct record;

struct run {
    uint64_t time_ns; /* of its first record */
    uint64_t sequence;
    struct bytes records;
    struct chunk *chunk;
};

/* Set `catalog`; the rest starts as zero. */
struct order {
    const struct catalog *catalog;
    VECTOR(struct run) heap;
    struct run growing;      /* not in the heap yet; it has no chunk if there is none */
    uint64_t growing_end_ns; /* the time of its last record */
    uint64_t runs_started;
    struct chunk *lent; /* under the last record taken */
};

/* `time_ns` is the record's own time, if it has one, and never 0. */
void order_add(struct order *order, const struct stored_record *record, uint64_t time_ns);

/* Adds the samples that follow the last record, while they are whole and in order. Returns their size. */
size_t order_add_samples(struct order *order, struct bytes following);

/* Takes the earliest record unless it is later than `until_ns`. It is valid until the next one is taken. */
bool order_take(struct order *order, uint64_t until_ns, struct stored_record *record);

/* Takes and decodes the earliest records while they are plain samples (see decode.h). Returns how many. */
size_t order_take_plain(struct order *order, uint64_t until_ns, struct record *samples, size_t most);

void order_free(struct order *order);
