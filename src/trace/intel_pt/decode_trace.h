/* Decodes all the streams of an Intel PT recording into a sink. */
#pragma once

#include "trace/intel_pt/packets.h"
#include "trace/replay.h"

struct pt_source {
    struct trace_owner owner;
    VECTOR(struct pt_piece) pieces;
};

struct pt_recording {
    struct pt_setup setup;
    struct chronicle *chronicle;
    const struct pt_source *sources;
    size_t source_count;
};

void pt_decode(const struct pt_recording *recording, struct replay_sink *sink);
