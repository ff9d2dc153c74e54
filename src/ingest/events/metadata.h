/* How a recording describes itself: a file in the features after its data, a pipe in records. */
#pragma once

#include "ingest/audit.h"
#include "ingest/events/catalog.h"

/* Both are false if the content is malformed, and keep what came before the fault. */
bool metadata_read_feature(struct catalog *catalog, uint64_t feature, struct cursor content);

/* For any record of perf's own; most kinds say nothing that we need. */
bool metadata_read_record(struct catalog *catalog, struct audit *audit, struct raw_record raw);
