/* Whether a stack is as deep as its recorder could make it, and so has probably lost its root. */
#pragma once

#include "ingest/info.h"
#include "ingest/record.h"

struct chain_depth {
    size_t all, of_user;
    bool user_was_unwound; /* by the recorder, with no limit */
};

/*
 * These give a mark of truncation, or 0. Where the recording states no limit, the first leaves the depth that
 * it would apply to in `unjudged`: that takes all the chains before, in their order.
 */
uint32_t depth_mark_of_chain(const struct event *event, const struct sample_record *sample,
                             struct chain_depth depth, uint32_t *unjudged);
uint32_t depth_mark_of_unjudged(uint32_t depth, uint32_t *deepest_so_far);
uint32_t depth_mark_of_lbr(const struct recording_info *info, const struct sample_record *sample);
