/* How often each instruction of a program ran, in proportion, and where its calls went. */
#pragma once

#include "converters/compilers/program.h"

struct call_count {
    uint32_t instruction;
    string_id callee; /* its symbol, among the code's strings */
    double count;
};

struct executions {
    double *by_instruction;
    double *entries; /* by routine */
    VECTOR(struct call_count) calls;
    bool is_measured; /* and not estimated */
};

static inline struct executions executions_new(const struct machine_code *code)
{
    return (struct executions){memory_new(code->instructions.count, sizeof(double)),
                               memory_new(code->routines.count, sizeof(double))};
}

static inline void executions_free(struct executions *executions)
{
    free(executions->by_instruction);
    free(executions->entries);
    vector_free(&executions->calls);
}
