/* The time from the recording's beginning to its end. Its samples do not tell: a hang has none. */
#pragma once

#include "record/perf.h"
#include "record/relay.h"

struct span {
    uint64_t began_ns, ended_ns; /* 0: not yet */
    bool is_in_stream;           /* perf's clock is one that we can read */
    uint64_t perf_cpu_before_ns, perf_cpu_ns;
};

/* Once perf is recording, and before anything has left the relay. `sleepy_pids` get their sleepers read. */
void span_begin(struct span *span, const struct perf *perf, struct relay *relay,
                const id_vector *sleepy_pids);

/* Notes how much CPU time perf has had since. Call it often, for perf may end by itself. */
void span_meter_perf(struct span *span, const struct perf *perf);

/* Only the first call counts. */
void span_end(struct span *span);

/* After the last whole record of perf's. */
void span_append_end(const struct span *span, struct relay *relay);
