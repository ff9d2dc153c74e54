/*
 * The machine code of chosen functions, with the cost of each instruction.
 *
 * An instruction's self cost is that of the samples which fell on it. Its total adds what ran below it: a
 * call's callee, or the kernel after a fault. A stack counts once in a total, however often it comes by.
 */
#pragma once

#include "profile/machine_code.h"
#include "views/costs/costs.h"

/* A function that ran right below an instruction. */
struct callee {
    uint32_t instruction;
    string_id name; /* the profile's; the key ends here */
    uint64_t weight;
};

/* A routine that holds chosen code; or the chosen code of a function, if it cannot be shown. */
struct excerpt {
    module_id module;
    uint32_t routine;    /* of the module's code, or NO_ID */
    const char *problem; /* why there is no routine, as a clause */
    location_id example; /* the chosen location with the lowest offset */
    string_id inlined;   /* the profile's name for the chosen function; 0 if that is the routine's own */
    struct cost cost;    /* of the chosen locations */
    uint32_t first_instruction; /* its place among the instructions of all excerpts */
};

struct instruction_cost {
    struct cost cost;
    bool is_chosen; /* it has some cost, and is of a chosen function */
    uint32_t first_callee, callee_count;
};

struct code_costs {
    const struct profile *profile;
    struct machine_code *modules;    /* by module; most are empty */
    VECTOR(struct excerpt) excerpts; /* the costliest first */
    VECTOR(struct instruction_cost) instructions;
    TABLE(struct callee) callees;      /* each instruction's costliest first */
    uint32_t *instruction_of_location; /* or NO_ID */
    struct arena arena;
};

/* `chosen` is one of code_choice.h. Code is read only for functions that have some cost. */
struct code_costs *code_costs_new(struct series series, enum weight_kind weight, const bool *chosen,
                                  const struct code_source *source);
void code_costs_free(struct code_costs *costs);

static inline const struct code_routine *excerpt_routine(const struct code_costs *costs,
                                                         const struct excerpt *excerpt)
{
    return &costs->modules[excerpt->module].routines.items[excerpt->routine];
}
