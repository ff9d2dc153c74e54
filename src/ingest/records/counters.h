/*
 * Group reads (:S). One event samples, and reads the running totals of its whole group; each counter that has
 * advanced becomes a sample of its own event, with the advance as its period.
 */
#pragma once

#include "ingest/records/decode.h"

struct counter {
    uint64_t id;
    int32_t tid; /* inherited counters share an id and count apart; else NOT_RECORDED. The key ends here */
    uint64_t value;
};

/* A zeroed one is ready for use. */
struct counters {
    TABLE(struct counter) latest;
    struct counter_values unread; /* of the current sample */
};

/* Makes `record` the sample of the next unread counter that has advanced; false if there is none. */
bool counters_next(struct counters *counters, const struct catalog *catalog, struct record *record);

void counters_free(struct counters *counters);
