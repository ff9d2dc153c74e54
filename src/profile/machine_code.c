#include "profile/machine_code.h"

void machine_code_free(struct machine_code *code)
{
    string_table_free(&code->strings);
    vector_free(&code->routines);
    vector_free(&code->instructions);
    vector_free(&code->frames);
    vector_free(&code->functions);
    vector_free(&code->bytes);
}

uint32_t machine_code_routine_at(const struct machine_code *code, uint64_t offset)
{
    const size_t rank = vector_rank(&code->routines, offset);
    const struct code_routine *routine = rank ? &code->routines.items[rank - 1] : NULL;
    return routine && offset - routine->offset < routine->size ? (uint32_t)rank - 1 : NO_ID;
}

uint32_t machine_code_instruction_at(const struct machine_code *code, uint64_t offset)
{
    const size_t rank = vector_rank(&code->instructions, offset);
    const struct code_instruction *instruction = rank ? &code->instructions.items[rank - 1] : NULL;
    return instruction && offset - instruction->offset < instruction->size ? (uint32_t)rank - 1 : NO_ID;
}

uint32_t machine_code_jump_target(const struct machine_code *code, const struct code_instruction *jump)
{
    if (jump->flow != FLOW_JUMP && jump->flow != FLOW_BRANCH)
        return NO_ID;
    const bool stays =
        machine_code_routine_at(code, jump->target) == machine_code_routine_at(code, jump->offset);
    return stays ? machine_code_instruction_at(code, jump->target) : NO_ID;
}
