/* What Android's simpleperf adds to perf's format. Each is false if the content is malformed, and keeps what
 * came before. */
#pragma once

#include "ingest/events/catalog.h"

/* The feature with the symbols of each file, in either encoding. */
bool simpleperf_read_files(struct catalog *catalog, struct cursor content, bool is_protobuf);

/* The feature of keys and values, which names the events. */
bool simpleperf_read_facts(struct catalog *catalog, struct cursor content);

/* A whole record of one of its own types, or with tracing data inside. It may be larger than its header says.
 */
bool simpleperf_read_record(struct catalog *catalog, struct bytes record, struct error *refusal);
