/*
 * Deferred user stacks. A recent kernel can end a sample's chain with a cookie, and send the user part once,
 * when the thread returns to user space.
 *
 * Such a sample waits here, and its thread's later samples and switches wait behind it: other threads
 * overtake them, but each thread's own order is kept.
 */
#pragma once

#include "base/table.h"
#include "ingest/record.h"

typedef VECTOR(struct held_record *) held_records;

struct waiting_thread {
    int32_t tid;
    held_records records;
    u64_vector
        user_part; /* the last that came, with its marker; samples may follow it as well as precede it */
    uint64_t cookie;
};

/* A zeroed one is empty. */
struct deferred {
    TABLE(struct waiting_thread) threads;
    uint64_t waiting_bytes, user_part_bytes;
    held_records released;
    size_t taken;             /* of those released */
    struct held_record *lent; /* the last one taken */

    u64_vector chain; /* of the one lent */
};

/*
 * Whether the record was taken in, to come out of deferred_take in its turn.
 * This and the next two may be called only when there is nothing to take.
 */
bool deferred_hold(struct deferred *deferred, const struct record *record);

/* Releases a thread's records. `addresses` completes the chains that end in `cookie`. */
void deferred_complete(struct deferred *deferred, int32_t tid, uint64_t cookie, struct cursor addresses);

/* Releases every record as it is. */
void deferred_give_up(struct deferred *deferred);

static inline bool deferred_has_released(const struct deferred *deferred)
{
    return deferred->released.count > 0;
}

/* Only if some are released. Valid until the next one is taken. */
const struct record *deferred_take(struct deferred *deferred);

void deferred_free(struct deferred *deferred);
