/*
 * Finds the frame that a frame-pointer chain skips.
 *
 * The kernel reads the first return address from the newest linked frame. If the leaf has not linked one,
 * that frame is its caller's, and so the caller itself is missing. It is put back only where that is proved:
 * by the link register, or by the call that made the frame. Answers are kept by module and offset, so one
 * finder serves all processes. It belongs to one thread.
 */
#pragma once

#include "arch/arch.h"
#include "resolve/machine/code.h"

enum leaf_verdict {
    LEAF_NOT_NEEDED, /* the leaf has its frame, or nothing shows that it has not */
    LEAF_UNPROVEN,   /* a frame may be missing, and nothing proves which */
    LEAF_INJECTED,
};

struct leaf_caller {
    enum leaf_verdict verdict;
    struct code_address address; /* to go just after the leaf */
    enum location_kind kind;     /* LOCATION_FUNCTION where the call site is not known */
};

struct leaf_query {
    struct code_address leaf;         /* the chain's first user address */
    struct code_address first_caller; /* its next one, minus one; NO_MODULE if there is none */
    const struct user_state *state;   /* NULL if the sample has no registers */
};

struct leaf_finder *leaf_finder_new(void);
/* Before the binaries that it has used are closed. */
void leaf_finder_free(struct leaf_finder *finder);

struct leaf_caller leaf_caller_find(struct leaf_finder *finder, struct code_map *code,
                                    const struct leaf_query *query);
