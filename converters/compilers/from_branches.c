#include "converters/compilers/from_branches.h"

/* `steps` has the difference between each instruction's count and the one before. */
static void add_run(const struct machine_code *code, const struct passage *run, double *steps)
{
    const uint32_t first = machine_code_instruction_at(code, run->from);
    const uint32_t last = machine_code_instruction_at(code, run->to);
    /* Records that an interrupt has torn apart do not bound a run. */
    if (first == NO_ID || last == NO_ID ||
        machine_code_routine_at(code, run->from) != machine_code_routine_at(code, run->to))
        return;
    steps[first] += (double)run->count;
    steps[last + 1] -= (double)run->count;
}

static void add_branch(const struct machine_code *code, const struct passage *branch,
                       struct executions *executions)
{
    const uint32_t callee = machine_code_routine_at(code, branch->to);
    if (callee == NO_ID || code->routines.items[callee].offset != branch->to)
        return;
    const uint32_t source = machine_code_instruction_at(code, branch->from);
    const bool is_loop = source != NO_ID && machine_code_routine_at(code, branch->from) == callee &&
                         (code->instructions.items[source].flow == FLOW_BRANCH ||
                          code->instructions.items[source].flow == FLOW_JUMP);
    if (is_loop)
        return;
    executions->entries[callee] += (double)branch->count;
    if (source != NO_ID)
        vector_push(&executions->calls,
                    (struct call_count){source, code->routines.items[callee].symbol, (double)branch->count});
}

struct executions executions_from_branches(const struct program *program, const struct machine_code *code)
{
    struct executions executions = executions_new(code);
    executions.is_measured = true;
    AUTO_FREE double *steps = memory_new(code->instructions.count + 1, sizeof *steps);
    vector_each (passage, &program->passages) {
        if (passage->kind == PASSAGE_RUN)
            add_run(code, passage, steps);
        else
            add_branch(code, passage, &executions);
    }
    double count = 0;
    for (size_t i = 0; i < code->instructions.count; i++)
        executions.by_instruction[i] = count += steps[i];
    return executions;
}
