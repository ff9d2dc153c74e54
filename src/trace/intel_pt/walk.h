/*
 * Follows user code from a known address, as the signals of an Intel PT stream direct.
 *
 * The trace tells only what the code cannot: so each signal first walks through plain instructions and direct
 * branches, up to the branch or the address that it is about.
 */
#pragma once

#include "trace/intel_pt/blocks.h"
#include "trace/intel_pt/packets.h"
#include "trace/replay.h"

/* The processor remembers this many calls, and traces a return to the latest of them as a single bit. */
enum { RETURN_STACK_DEPTH = 64 };

enum walk_result {
    WALK_GOES_ON,
    WALK_PAUSED,          /* for a system call or an interrupt, or in a call to code that a filter hides */
    WALK_LEFT,            /* for such code by another branch, so that its frames may end unseen */
    WALK_RETURNED_UNSEEN, /* to a call that was made while we were lost */
    WALK_MISSING_CODE,    /* at `block` */
    WALK_MISMATCH,
};

/* Set the first three fields and zero the rest. */
struct walk {
    struct blocks *blocks;
    struct replay *replay;
    uint64_t *serial; /* shared by all who walk these blocks */

    const struct address_space *space;
    bool is_32_bit;
    uint64_t ip;
    struct block *block; /* at `ip`; it has not run yet */

    uint64_t outcomes; /* not yet used, because the target of a branch before them is sent after them */
    unsigned outcome_count;
    uint64_t return_addrs[RETURN_STACK_DEPTH];
    unsigned return_top, return_count;
};

/* `space` and `is_32_bit` must be set. */
void walk_move_to(struct walk *walk, uint64_t ip);

/* Takes a signal of outcomes, a target, an interrupt, a position or a stop. */
enum walk_result walk_follow(struct walk *walk, const struct pt_signal *signal);

/* Calls and returns have happened unseen. */
void walk_forget(struct walk *walk);
