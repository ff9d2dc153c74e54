/* Whether a stack is as deep as its recorder could make it, and so has probably lost its root. */
#pragma once

#include "ingest/info.h"
#include "ingest/record.h"
#include "profile/profile.h"

struct chain_depth {
    size_t all, of_user;
    bool user_was_unwound; /* by the recorder, with no limit */
};

/*
 * These give a mark of truncation, or 0. Where the recording states no limit, the first leaves the depth that
 * it would apply to in `unjudged`.
 */
uint32_t depth_mark_of_chain(const struct event *event, const struct sample_record *sample,
                             struct chain_depth depth, uint32_t *unjudged);
uint32_t depth_mark_of_lbr(const struct recording_info *info, const struct sample_record *sample);

/*
 * perf does not record kernel.perf_event_max_stack. So a chain is taken for cut if its depth is one that
 * people set, and no chain in the whole recording is deeper.
 *
 * depth_suspect gives a stack's marks as if none were deeper. depth_judge acquits those where one was, and
 * must see the profile before anything else reads its marks.
 */
uint32_t depth_suspect(uint32_t marks, uint32_t unjudged);
void depth_judge(struct profile *profile, uint32_t deepest);
