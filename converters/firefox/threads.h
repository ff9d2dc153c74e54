/* The threads of a Firefox profile: their samples, and markers for what happened in an instant. */
#pragma once

#include "converters/firefox/tables.h"
#include "views/timeline/timeline.h"

/* The members of "meta" that say how to read the threads. */
void firefox_describe_threads(const struct timeline *timeline, struct json *json);

/* The member "threads" of the profile. A measure stops short once it is past TIMELINE_MAX_BYTES. */
void firefox_write_threads(const struct timeline *timeline, uint64_t resolution_ns,
                           struct firefox_tables *tables, struct json *json);
