/* The two steps of reading a pprof file: all of its tables, and then its samples one by one. */
#pragma once

#include "base/cursor.h"
#include "converters/pprof/comments.h"
#include "converters/pprof/pprof_limits.h"
#include "converters/pprof/wire.h"
#include "profile/import.h"
#include "profile/labels.h"
#include "profile/selection.h"

/* Ids in a file are any 64-bit numbers. */
struct id_entry {
    uint64_t in_file;
    uint32_t id;
};
typedef TABLE(struct id_entry) id_map;

/* The columns that make one metric. */
struct metric_columns {
    uint32_t samples, weight; /* the former may be NO_ID */
    metric_id base;           /* takes its negative values; NO_ID until there is one */
};

/* A frame of the previous sample, whose callers the next one probably shares. */
struct recent_frame {
    uint64_t location_in_file;
    stack_id stack;
};

/* A Profile's fields, still packed: those from FIELD_SAMPLE to FIELD_STRING by number, and the rest at 0. */
struct held_fields {
    byte_vector of[FIELD_STRING + 1];
};

/* Zeroed but for the first three members, it is ready for use. */
struct pprof_reading {
    struct profile *profile;
    struct selection selection;
    struct importer importer;

    struct archive_facts facts;
    id_vector strings; /* by the file's index */
    id_map locations;
    size_t column_count;
    VECTOR(struct metric_columns) metrics; /* by metric; those that never fired follow, and have none */
    size_t own_metrics;                    /* all but those of the base */
    string_id label_keys[LABEL_KEY_COUNT];
    bool clips_trace; /* the time range is applied to traced metrics at the end, by their calls */

    VECTOR(struct recent_frame) recent; /* root first */
    label_vector labels;                /* of the sample in hand */
    u64_vector negative_sums; /* by metric, of the values that belong to no base; empty if there are none */
};

MUST_CHECK bool pprof_read_tables(struct pprof_reading *reading, const struct held_fields *held,
                                  struct error *error);
MUST_CHECK bool pprof_read_sample(struct pprof_reading *reading, struct bytes packed, struct error *error);

/* NULL on failure. Free the result with protobuf_c_message_free_unpacked and no allocator. */
ProtobufCMessage *pprof_unpack(const ProtobufCMessageDescriptor *type, struct bytes packed,
                               struct error *error);

static inline struct cursor held_entries(const struct held_fields *held, unsigned field)
{
    return cursor_over((struct bytes){held->of[field].items, held->of[field].count}, false);
}

static inline struct bytes take_entry(struct cursor *entries)
{
    cursor_uleb128(entries);
    return cursor_bytes(entries, cursor_uleb128(entries));
}

#define DAMAGED(error, ...) FAIL(error, "damaged pprof file: " __VA_ARGS__)

MUST_CHECK static inline bool pprof_string(const struct pprof_reading *reading, int64_t index, string_id *id,
                                           struct error *error)
{
    if ((uint64_t)index >= reading->strings.count)
        return DAMAGED(error, "it refers to string %lld of %zu", (long long)index, reading->strings.count);
    *id = reading->strings.items[index];
    return true;
}

/* NO_ID if there is none. */
static inline uint32_t id_map_find(const id_map *map, uint64_t in_file)
{
    const uint32_t entry = table_find(map, &in_file, sizeof in_file);
    return entry == NO_ID ? NO_ID : map->items[entry].id;
}
