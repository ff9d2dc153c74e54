/*
 * Pairs things of a base with things of the current profile, by keys.
 *
 * Two are paired only if each is alone on its side with its key. Callers offer ever looser keys for what is
 * left, one round at a time.
 */
#pragma once

#include "views/view.h"

struct pairing_key {
    uint32_t parts[3];
};

struct meeting {
    struct pairing_key key;
    uint32_t ids[SIDES], counts[SIDES];
};

/* A zeroed one has had no offer. */
typedef TABLE(struct meeting) pairing;

static inline void pairing_offer(pairing *round, struct pairing_key key, enum side side, uint32_t id)
{
    const uint32_t at = table_intern(round, &(struct meeting){key}, sizeof key);
    round->items[at].ids[side] = id;
    round->items[at].counts[side]++;
}

/* Leaves only the meetings that are pairs. The caller reads them, and frees the table. */
static inline void pairing_settle(pairing *round)
{
    vector_retain(meeting, round, meeting->counts[BEFORE] == 1 && meeting->counts[AFTER] == 1);
}

/* Paths that agree in this many of their last parts are told apart by the whole. */
enum { LONGEST_TAIL = 8 };

/* A looser key for a path: its last parts, or all of it past LONGEST_TAIL. */
string_id path_tail(struct string_table *strings, string_id path, unsigned parts);
