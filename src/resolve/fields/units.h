/* What a tracepoint's number measures. Formats do not say, so it is known from the kernel's habits of naming.
 */
#pragma once

#include "ingest/events/tracepoint.h"

/* "bytes", "nanoseconds", or NULL if it is not known. `event` is its name, as in "kmem:kmalloc". */
const char *field_unit(const char *event, const struct event_field *field);
