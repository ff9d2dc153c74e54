/*
 * Which of many overlapping address ranges was laid over an address last, as of any time.
 *
 * The ends of the ranges cut memory into pieces, which are the leaves of a segment tree. Each range is listed
 * in the few nodes that cover it, in time order, so no amount of overlap makes building or searching slow.
 */
#pragma once

#include "base/table.h"

struct jit_range {
    uint64_t time;
    uint64_t start, end;
    uint64_t value; /* the user's */
};

/* A zeroed one is empty. Add all ranges, seal it, then search. */
struct jit_history {
    VECTOR(struct jit_range) ranges;
    u64_vector cuts;
    u64_vector list_ends; /* per node, into `lists` */
    id_vector lists;
    u64_vector first_changes; /* per node, where its list first has another value; 0 until it is asked */
};

/* Of ranges with the same time, the one added later wins. False for one that wraps around. */
bool jit_history_add(struct jit_history *history, struct jit_range range);
void jit_history_seal(struct jit_history *history);
void jit_history_free(struct jit_history *history);

struct jit_match {
    const struct jit_range *latest; /* NULL if there is none */
    size_t count;                   /* of the ranges laid over the address until then */
};

struct jit_match jit_history_find(const struct jit_history *history, uint64_t address, uint64_t time);

/* The oldest range over the address that has another value, or NULL. Some range must cover the address. */
const struct jit_range *jit_history_first_unlike(struct jit_history *history, uint64_t address,
                                                 uint64_t value);
