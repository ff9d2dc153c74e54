#include "trace/intel_pt/walk.h"

void walk_move_to(struct walk *walk, uint64_t ip)
{
    walk->ip = walk->is_32_bit ? (uint32_t)ip : ip;
    walk->block = blocks_find(walk->blocks, walk->space, walk->ip, walk->is_32_bit);
}

void walk_forget(struct walk *walk)
{
    walk->return_count = walk->outcome_count = 0;
}

static void push_return(struct walk *walk, uint64_t address)
{
    walk->return_addrs[++walk->return_top % RETURN_STACK_DEPTH] = address;
    walk->return_count += walk->return_count < RETURN_STACK_DEPTH;
}

/* 0 if there is none. */
static uint64_t pop_return(struct walk *walk)
{
    if (walk->return_count == 0)
        return 0;
    walk->return_count--;
    return walk->return_addrs[walk->return_top-- % RETURN_STACK_DEPTH];
}

static uint64_t end_addr(const struct walk *walk)
{
    return walk->ip + block_size(walk->block);
}

static uint64_t direct_target(const struct walk *walk)
{
    return end_addr(walk) - walk->block->last.size + (uint64_t)walk->block->last.distance;
}

/* Runs the whole of the current block, and goes on at `next_ip`. */
static void run_block(struct walk *walk, enum step_end end, uint64_t next_ip)
{
    struct step step = {walk->block, .end_addr = end_addr(walk),
                        .instruction_count = walk->block->instruction_count, .end = end};
    const bool only_reads_ip = walk->block->last.kind == INSTRUCTION_CALL && next_ip == step.end_addr;
    if (end == STEP_CALLS && !only_reads_ip)
        push_return(walk, step.end_addr);
    walk_move_to(walk, next_ip);
    step.target = walk->block;
    step.target_addr = walk->ip;
    replay_add(walk->replay, &step);
}

/* Runs its first instructions, with no branch that can be followed. */
static void run_part(struct walk *walk, uint32_t instruction_count, enum step_end end)
{
    replay_add(walk->replay,
               &(struct step){walk->block, .end_addr = walk->ip + walk->block->offsets[instruction_count],
                              .instruction_count = instruction_count, .end = end});
}

static bool is_direct(enum instruction_kind kind)
{
    return kind == INSTRUCTION_JUMP || kind == INSTRUCTION_CALL;
}

/*
 * Runs blocks until one ends in a branch that only the trace can decide, holds `stop_in`, or branches
 * directly to `stop_before`. Either may be 0.
 */
ALWAYS_INLINE enum walk_result run_ahead(struct walk *walk, uint64_t stop_in, uint64_t stop_before)
{
    const uint64_t serial = ++*walk->serial;
    for (;;) {
        struct block *block = walk->block;
        const enum instruction_kind kind = block->last.kind;
        if (!block->instruction_count)
            return WALK_MISSING_CODE;
        if ((kind != INSTRUCTION_OTHER && !is_direct(kind)) ||
            (stop_in && stop_in - walk->ip < block_size(block)) ||
            (stop_before && is_direct(kind) && direct_target(walk) == stop_before))
            return WALK_GOES_ON;
        if (block->last_walk == serial)
            return WALK_MISMATCH; /* a loop with no way out */
        block->last_walk = serial;
        run_block(walk,
                  kind == INSTRUCTION_CALL   ? STEP_CALLS
                  : kind == INSTRUCTION_JUMP ? STEP_JUMPS
                                             : STEP_FALLS_THROUGH,
                  direct_target(walk));
    }
}

/* A signal's moment is when its branch retired. Without a new one, the steps wait for the next. */
static void settle(struct walk *walk, const struct pt_signal *signal)
{
    const struct moment settled = walk->replay->settled;
    if (signal->cycles != settled.cycles || signal->time_ns != settled.time_ns)
        replay_settle(walk->replay, (struct moment){signal->time_ns, signal->cycles});
}

static enum walk_result return_unseen(struct walk *walk)
{
    run_part(walk, walk->block->instruction_count, STEP_LEAVES);
    return WALK_RETURNED_UNSEEN;
}

/* Uses up to `most` of the waiting outcomes, and stops at an indirect branch. */
static enum walk_result use_outcomes(struct walk *walk, unsigned most)
{
    for (; most > 0 && walk->outcome_count > 0; most--, walk->outcome_count--) {
        const enum walk_result result = run_ahead(walk, 0, 0);
        if (result != WALK_GOES_ON)
            return result;
        const bool is_taken = walk->outcomes >> (walk->outcome_count - 1) & 1;
        if (walk->block->last.kind == INSTRUCTION_CONDITIONAL)
            run_block(walk, is_taken ? STEP_JUMPS : STEP_FALLS_THROUGH,
                      is_taken ? direct_target(walk) : end_addr(walk));
        else if (walk->block->last.kind != INSTRUCTION_RETURN)
            break;
        else if (!is_taken)
            return WALK_MISMATCH;
        else if (walk->return_count)
            run_block(walk, STEP_RETURNS, pop_return(walk));
        else
            return return_unseen(walk);
    }
    return WALK_GOES_ON;
}

static enum walk_result follow_outcomes(struct walk *walk, const struct pt_signal *signal)
{
    if (walk->outcome_count)
        return WALK_MISMATCH;
    walk->outcomes = signal->outcomes;
    walk->outcome_count = signal->outcome_count;
    const enum walk_result result = use_outcomes(walk, 1);
    if (result != WALK_GOES_ON)
        return result;
    settle(walk, signal);
    return use_outcomes(walk, walk->outcome_count);
}

/* Whether code runs from one address to the other with no branch that the trace would have to decide. */
static bool leads_to(struct walk probe, uint64_t from, uint64_t to)
{
    enum { MOST_BLOCKS = 256 };
    walk_move_to(&probe, from);
    for (unsigned i = 0; i < MOST_BLOCKS && probe.block->instruction_count; i++) {
        if (to - probe.ip < block_size(probe.block))
            return true;
        if (probe.block->last.kind != INSTRUCTION_OTHER && !is_direct(probe.block->last.kind))
            break;
        walk_move_to(&probe, direct_target(&probe));
    }
    return false;
}

static enum walk_result follow_target(struct walk *walk, const struct pt_signal *signal)
{
    const enum walk_result result = run_ahead(walk, 0, 0);
    const enum instruction_kind kind = walk->block->last.kind;
    if (result != WALK_GOES_ON)
        return result;
    if (kind == INSTRUCTION_CONDITIONAL || !signal->ip)
        return WALK_MISMATCH;
    if (kind == INSTRUCTION_FAR) {
        run_part(walk, walk->block->instruction_count, STEP_LEAVES);
        return WALK_PAUSED;
    }
    if (kind == INSTRUCTION_RETURN)
        pop_return(walk);
    const bool is_false = signal->abort_ip && !leads_to(*walk, signal->ip, signal->abort_ip);
    run_block(walk,
              kind == INSTRUCTION_RETURN          ? STEP_RETURNS
              : kind == INSTRUCTION_INDIRECT_CALL ? STEP_CALLS
                                                  : STEP_JUMPS,
              is_false ? signal->abort_ip : signal->ip);
    settle(walk, signal);
    return use_outcomes(walk, walk->outcome_count);
}

static enum walk_result follow_to_address(struct walk *walk, const struct pt_signal *signal)
{
    const enum walk_result result = run_ahead(walk, signal->ip, 0);
    if (result != WALK_GOES_ON)
        return result;
    uint32_t count = 0;
    while (count < walk->block->instruction_count && walk->ip + walk->block->offsets[count] != signal->ip)
        count++;
    if (count == walk->block->instruction_count || walk->outcome_count)
        return WALK_MISMATCH;
    if (signal->kind == SIGNAL_INTERRUPT) {
        run_part(walk, count, STEP_INTERRUPTED);
        return WALK_PAUSED;
    }
    run_part(walk, count, STEP_FALLS_THROUGH);
    walk_move_to(walk, signal->ip);
    settle(walk, signal);
    return WALK_GOES_ON;
}

static enum walk_result follow_stop(struct walk *walk, const struct pt_signal *signal)
{
    const enum walk_result result = walk->outcome_count ? WALK_MISMATCH : run_ahead(walk, 0, signal->ip);
    if (result != WALK_GOES_ON)
        return result;
    run_part(walk, walk->block->instruction_count, STEP_LEAVES);
    const enum instruction_kind kind = walk->block->last.kind;
    return kind == INSTRUCTION_FAR || kind == INSTRUCTION_CALL || kind == INSTRUCTION_INDIRECT_CALL
               ? WALK_PAUSED
               : WALK_LEFT;
}

enum walk_result walk_follow(struct walk *walk, const struct pt_signal *signal)
{
    switch (signal->kind) {
    case SIGNAL_OUTCOMES:
        return follow_outcomes(walk, signal);
    case SIGNAL_TARGET:
        return follow_target(walk, signal);
    case SIGNAL_STOP:
        return follow_stop(walk, signal);
    default:
        return follow_to_address(walk, signal);
    }
}
