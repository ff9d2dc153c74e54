/*
 * Plays decoded blocks into call stacks and tallies.
 *
 * A trace tells the time only now and then. So blocks wait here until it does, and then share the time and
 * the cycles that have passed by their number of instructions. Totals are exact, and so is any stretch that
 * begins and ends at such a moment.
 */
#pragma once

#include "profile/selection.h"
#include "trace/chronicle.h"
#include "trace/tallies.h"

enum step_end {
    STEP_FALLS_THROUGH,
    STEP_JUMPS,
    STEP_CALLS,
    STEP_RETURNS,
    STEP_LEAVES,      /* by a branch to code that is not followed, as for a system call */
    STEP_INTERRUPTED, /* before the instruction after its last */
};

/* One run of a block, or of its first instructions. */
struct step {
    struct block *block, *target; /* `target` for jumps, calls and returns */
    uint64_t end_addr, target_addr;
    uint32_t instruction_count;
    enum step_end end;
};

struct moment {
    uint64_t time_ns, cycles;
};

/* What all the streams of a recording feed. */
struct replay_sink {
    struct modules *modules;
    struct selection *selection;
    bool keeps_calls, has_cycles; /* for the decoder to set */
    VECTOR(struct block *) blocks;
    struct tallies tallies;
    struct block unknown_code, kernel_code; /* stand for what cannot be followed */
};

/* One per stream. Set the first two fields and zero the rest. */
struct replay {
    struct replay_sink *sink;
    int32_t cpu;
    struct call_stack *stack; /* of the running thread */
    struct moment settled;
    VECTOR(struct step) waiting;
    uint64_t waiting_instructions;
};

/* Its first two fields must be set, and the rest zero. */
void replay_sink_init(struct replay_sink *sink);
void replay_sink_free(struct replay_sink *sink);

/* An empty block that lasts as long as the sink, whose tallies refer to it. */
struct block *replay_sink_block(struct replay_sink *sink, struct code_address start);

/* Makes this the running thread, as of the settled moment. No step may be waiting. */
void replay_switch(struct replay *replay, const struct trace_context *context);

/* The running thread is found at the start of this block, after a time out of sight. */
void replay_resume(struct replay *replay, const struct block *block, uint64_t runtime_addr);

void replay_add(struct replay *replay, const struct step *step);

/* The last step that was added ended at this moment. */
void replay_settle(struct replay *replay, struct moment moment);

/* Until this moment the running thread was in the kernel, or nobody knows where. No step may be waiting. */
void replay_kernel(struct replay *replay, struct moment until);
void replay_unknown(struct replay *replay, struct moment until);
