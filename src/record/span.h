/* The time from the recording's beginning to its end. Its samples do not tell: a hang has none. */
#pragma once

#include "record/relay.h"

struct span {
    uint64_t began_ns, ended_ns; /* 0: not yet */
    bool is_in_stream;           /* perf's clock is one that we can read */
};

/* Once perf is recording, and before anything has left the relay. `sleepy_pids` get their sleepers read. */
void span_begin(struct span *span, int records_fd, struct relay *relay, const id_vector *sleepy_pids);

/* Only the first call counts. */
void span_end(struct span *span);

/* After the last whole record of perf's. */
void span_append_end(const struct span *span, struct relay *relay);
