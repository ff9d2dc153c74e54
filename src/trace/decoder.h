/* The interface of one kind of hardware trace. A new kind is a folder with a `struct trace_decoder`, and a
 * row in trace.c. */
#pragma once

#include "trace/replay.h"

struct trace_decoder {
    uint32_t type; /* as the AUXTRACE_INFO record numbers them */
    /* `values` are those of that record. */
    void *(*start)(struct cursor values, const struct recording_info *info);
    /* Takes an AUXTRACE or an AUX record. */
    void (*gather)(void *state, const struct record *record);
    /* Replays all that was gathered into the sink, with a finding for what it cannot, and frees the state. */
    void (*decode)(void *state, struct chronicle *chronicle, struct replay_sink *sink);
};
