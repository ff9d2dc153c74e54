/* Whether a stack is as deep as its recorder could make it, and so has probably lost its root. */
#pragma once

#include "ingest/info.h"
#include "ingest/record.h"

/* Zero but for `info`, it is ready. */
struct depth_limits {
    const struct recording_info *info;
    size_t deepest_chain;
};

struct chain_depth {
    size_t all, of_user;
    bool user_was_unwound; /* by the recorder, with no limit */
};

/* These give a mark of truncation, or 0. */
uint32_t depth_mark_of_chain(struct depth_limits *limits, const struct event *event,
                             const struct sample_record *sample, struct chain_depth depth);
uint32_t depth_mark_of_lbr(const struct depth_limits *limits, const struct sample_record *sample);
