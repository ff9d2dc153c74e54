/* What perf says on its standard error, and what that means. */
#pragma once

#include "record/perf.h"

/* Whether it has said that its buffer was refused. */
bool perf_lacked_memory(const struct perf *perf);

/* Whether it has said that it lacks the right to an event, or to the list of tracepoints. */
bool perf_was_denied(const struct perf *perf);
bool perf_was_denied_tracepoints(const struct perf *perf);

/* Whether it has said anything that may be a cause. */
bool perf_gave_reason(const struct perf *perf);

/* Older releases fail on an event that they cannot open. Newer ones say so, and record the others. */
bool perf_dropped_event(struct perf *perf);

/* The gist of its messages as one line, or else its fate. The caller frees it. */
char *perf_complaint(const struct perf *perf);

/* Passes each line to the request's `tell`, if it has one. The messages are of no use afterwards. */
void perf_tell_messages(struct perf *perf, const struct record_request *request);
