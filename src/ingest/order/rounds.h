/*
 * The records of all of a recording's sources, each released as soon as its turn is certain.
 *
 * perf marks the end of each round of copying the CPUs' buffers. A buffer goes on filling while the others
 * are copied, so a round overlaps the next, but not the one after:
 *
 *     round 1  |-----------|
 *     round 2          |-----------|
 *     round 3               |-----------|     once round 2 is read, all up to the end of round 1 is certain
 *
 * Records without a time do not wait at all. They are what perf found when it began, or says about itself.
 */
#pragma once

#include "ingest/order/order.h"

struct lane {
    struct source *source;
    /* The files of a directory have no marks, but each is one buffer: any stretch of it makes a round. */
    bool is_one_buffer;
    uint64_t certain_ns; /* nothing earlier will come from it */
    uint64_t marked_ns;  /* the latest time before its last mark */
    uint64_t latest_ns;
    uint64_t round_bytes;
    bool has_ended;
};

/* Set up `order` and `audit`, and add the lanes, whose sources it then owns; the rest starts as zero. */
struct rounds {
    struct order order;
    struct audit *audit;
    struct chunk_usage usage;
    VECTOR(struct lane) lanes;
    struct lane *reading; /* NULL between rounds */
    uint64_t certain_ns;
    bool is_overfull; /* records are released before their turn is certain */
};

/* The record is valid until the next call. False at the end. */
bool rounds_next(struct rounds *rounds, struct stored_record *record);

/* Instead, if the next are plain samples whose turn is certain: up to `most` of them. Returns how many. */
size_t rounds_next_plain(struct rounds *rounds, struct record *samples, size_t most);

void rounds_free(struct rounds *rounds);
