#include "converters/compilers/from_samples.h"

#include "converters/compilers/block_counts.h"

/* clang adds 1 to the weight of each branch, which must stay small beside the counts, and keeps 32 bits. */
#define MOST_COUNTS_PER_SAMPLE 10000.0
#define MOST_COUNTS_IN_ALL 4e9
/* In samples for each instruction. Less is only what the estimate grants to any block, and means cold. */
#define LEAST_ESTIMATE 0.005

static double count_of(double estimate, double unit)
{
    return estimate < LEAST_ESTIMATE ? 0 : estimate * unit;
}

static void estimate_routine(const struct machine_code *code, uint32_t id, const double *samples, double unit,
                             struct executions *executions)
{
    AUTO(flow_graph_free) struct flow_graph graph = flow_graph_of(code, &code->routines.items[id]);
    AUTO_FREE double *counts = memory_new(graph.blocks.count, sizeof *counts);
    executions->entries[id] = count_of(block_counts_estimate(&graph, samples, counts), unit);
    for (size_t at = 0; at < graph.blocks.count; at++) {
        const struct basic_block block = graph.blocks.items[at];
        for (uint32_t i = 0; i < block.instruction_count; i++)
            executions->by_instruction[block.first_instruction + i] = count_of(counts[at], unit);
    }
}

/* A conditional jump to another function does not say how often it was taken, and is left out. */
static void add_direct_calls(const struct machine_code *code, const struct code_routine *routine,
                             struct executions *executions)
{
    for (uint32_t i = 0; i < routine->instruction_count; i++) {
        const uint32_t at = routine->first_instruction + i;
        const struct code_instruction *instruction = &code->instructions.items[at];
        const bool is_call = instruction->flow == FLOW_CALL ||
                             (instruction->flow == FLOW_JUMP && instruction->target != routine->offset);
        if (is_call && instruction->target_symbol)
            vector_push(&executions->calls,
                        (struct call_count){at, instruction->target_symbol, executions->by_instruction[at]});
    }
}

/* The call that led to a hit's function, or NO_ID. Frame pointers skip it at the function's start and end. */
static uint32_t call_of(const struct machine_code *code, const struct hit *hit, uint32_t callee)
{
    const uint32_t at = machine_code_instruction_at(code, hit->caller_offset);
    const struct code_instruction *call =
        at == NO_ID || callee == NO_ID ? NULL : &code->instructions.items[at];
    return call && (call->flow == FLOW_INDIRECT_CALL || call->target == code->routines.items[callee].offset)
               ? at
               : NO_ID;
}

/*
 * Only call chains show where an indirect call went. A function's entries are shared among its callers as its
 * samples are, so that a slow target does not pass for a frequent one. The targets of a call may add up to
 * less than the call, since some are never seen, but not to more.
 */
static void add_indirect_calls(const struct program *program, const struct machine_code *code,
                               struct executions *executions)
{
    AUTO_FREE double *with_caller = memory_new(code->routines.count, sizeof *with_caller);
    vector_each (hit, &program->hits) {
        const uint32_t callee = machine_code_routine_at(code, hit->offset);
        if (call_of(code, hit, callee) != NO_ID)
            with_caller[callee] += hit->samples;
    }
    AUTO_FREE double *sums = memory_new(code->instructions.count, sizeof *sums);
    const size_t first = executions->calls.count;
    vector_each (hit, &program->hits) {
        const uint32_t callee = machine_code_routine_at(code, hit->offset);
        const uint32_t call = call_of(code, hit, callee);
        if (call == NO_ID || code->instructions.items[call].flow != FLOW_INDIRECT_CALL ||
            executions->entries[callee] == 0)
            continue;
        const double count = executions->entries[callee] * hit->samples / with_caller[callee];
        vector_push(&executions->calls,
                    (struct call_count){call, code->routines.items[callee].symbol, count});
        sums[call] += count;
    }
    for (size_t i = first; i < executions->calls.count; i++) {
        struct call_count *call = &executions->calls.items[i];
        call->count *= MIN(1, executions->by_instruction[call->instruction] / sums[call->instruction]);
    }
}

struct executions executions_from_samples(const struct program *program, const struct machine_code *code)
{
    struct executions executions = executions_new(code);
    AUTO_FREE double *samples = memory_new(code->instructions.count, sizeof *samples);
    vector_each (hit, &program->hits) {
        const uint32_t at = machine_code_instruction_at(code, hit->offset);
        if (at != NO_ID)
            samples[at] += hit->samples;
    }
    const double unit = MIN(MOST_COUNTS_PER_SAMPLE, MOST_COUNTS_IN_ALL / (double)program->samples);
    for (uint32_t id = 0; id < code->routines.count; id++) {
        estimate_routine(code, id, samples, unit, &executions);
        add_direct_calls(code, &code->routines.items[id], &executions);
    }
    add_indirect_calls(program, code, &executions);
    return executions;
}
