/* Whether a program was built and recorded so that a compiler can learn from it. */
#pragma once

#include "converters/compilers/program.h"

/* Positions count from a function's first line, which the least debug information leaves out. */
static inline bool instruction_has_position(const struct machine_code *code,
                                            const struct code_instruction *instruction)
{
    return instruction->frame_count &&
           code->functions
               .items[code->frames.items[instruction->first_frame + instruction->frame_count - 1].function]
               .start_line;
}

/* Fails if it can learn nothing. Anything less that the user could do better goes to `notes`. */
MUST_CHECK bool fitness_check(const struct program *program, const struct machine_code *code,
                              bool needs_discriminators, struct findings *notes, struct error *error);
