/* A recording's tracing data: the formats of its tracepoints, as the kernel that it was made on gave them. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "ingest/events/tracepoint.h"

struct known_tracepoint {
    uint64_t id; /* the key */
    struct tracepoint *tracepoint;
};

/* A zeroed one is empty. Its tracepoints stay in place. */
struct tracing_data {
    TABLE(struct known_tracepoint) known;
    struct arena arena;
};

/* Adds the formats that can be read. Of two with one id, the first stands. */
void tracing_data_read(struct tracing_data *data, struct cursor content);

/* NULL if there is none. */
const struct tracepoint *tracing_data_find(const struct tracing_data *data, uint64_t id);

void tracing_data_free(struct tracing_data *data);
