/* All that is known of a recording apart from its records: the public info, and the tables behind it. */
#pragma once

#include "base/error.h"
#include "base/string_table.h"
#include "ingest/events/attr.h"
#include "ingest/events/tracing_data.h"
#include "ingest/info.h"
#include "ingest/recorded_symbols.h"

/* The kernel gives an event an id for each CPU or thread on which it is opened. */
struct event_id {
    uint64_t id;
    uint32_t event;
    bool is_cpu_wide; /* it is known to count all tasks together */
};

struct catalog {
    struct recording_info info;
    VECTOR(struct attr) attrs; /* parallel to info.events */
    TABLE(struct event_id) ids;
    bool swap;             /* its byte order is not the host's */
    bool layouts_differ;   /* so that a record's time cannot be found without its event */
    size_t sample_time_at; /* where every sample has its time, in the host's byte order; or 0 */
    bool writes_backward;  /* --overwrite */
    struct string_table paths;
    VECTOR(struct recorded_binary) binaries; /* the one with path id N is at N - 1 */
    struct string_table symbol_paths;
    VECTOR(struct recorded_symbols) symbols; /* likewise */
    byte_vector kallsyms;
    struct tracing_data tracing_data;
    struct arena arena;
};

void catalog_init(struct catalog *catalog, bool is_big_endian);
void catalog_free(struct catalog *catalog);

/* `ids` holds 64-bit numbers. Fails past a limit. */
MUST_CHECK bool catalog_add_event(struct catalog *catalog, const struct attr *attr, struct cursor ids,
                                  struct error *error);
void catalog_name_event(struct catalog *catalog, uint32_t index, const char *name);
/* Gives the events their formats, whether they came before this or come after. */
void catalog_read_tracing_data(struct catalog *catalog, struct bytes content);
void catalog_group_events(struct catalog *catalog, uint32_t leader, uint32_t count);

/* Fails past a limit. */
MUST_CHECK bool catalog_add_id(struct catalog *catalog, uint64_t id, uint32_t event, struct error *error);

/* NULL if no event has this id. */
struct event_id *catalog_find_id(const struct catalog *catalog, uint64_t id);

/* NO_ID in that case. */
uint32_t catalog_event_of_id(const struct catalog *catalog, uint64_t id);

void catalog_add_binary(struct catalog *catalog, struct recorded_binary binary);
const struct recorded_binary *catalog_find_binary(const struct catalog *catalog, const char *path);
