/*
 * Finds the frame that a frame-pointer chain skips.
 *
 * The kernel reads the first return address from the newest linked frame. If the leaf has not linked one,
 * that frame is its caller's, and so the caller itself is missing. It is put back only where that is proved:
 * by the link register, or by the call that made the frame. Answers are kept by location, so one
 * finder serves all processes.
 */
#pragma once

#include "arch/arch.h"
#include "resolve/machine/locator.h"

enum leaf_verdict {
    LEAF_NOT_NEEDED, /* the leaf has its frame, or nothing shows that it has not */
    LEAF_UNPROVEN,   /* a frame may be missing, and nothing proves which */
    LEAF_INJECTED,
};

struct leaf_caller {
    enum leaf_verdict verdict;
    location_id
        location; /* to go just after the leaf; a LOCATION_FUNCTION where the call site is not known */
};

struct leaf_query {
    location_id leaf;               /* the chain's first user address */
    location_id first_caller;       /* its next one; NO_ID if there is none, or it is unmapped */
    const struct user_state *state; /* NULL if the sample has no registers */
};

struct leaf_finder *leaf_finder_new(struct locator *locator);
/* Before the binaries that it has used are closed. */
void leaf_finder_free(struct leaf_finder *finder);

struct leaf_caller leaf_caller_find(struct leaf_finder *finder, struct code_map *code,
                                    const struct leaf_query *query);
