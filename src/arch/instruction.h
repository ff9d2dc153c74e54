/* Machine code, read only as far as calls, jumps and the frame pointer go. */
#pragma once

#include "base/cursor.h"

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_LINK,   /* points the frame pointer into the stack */
    INSTRUCTION_UNLINK, /* reloads the caller's frame pointer and link register */
    INSTRUCTION_CALL,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_JUMP,
    INSTRUCTION_CONDITIONAL,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_RETURN, /* or a trap */
    INSTRUCTION_FAR,    /* changes privilege or segment, as a system call does; only traces need it told */
};

struct instruction {
    enum instruction_kind kind;
    uint8_t size;
    int64_t distance; /* for a call or jump, from the instruction to its target; for a link, from the stack
                         pointer */
};

struct instruction_set {
    /* The first instruction of `code`. False if it is cut short or unknown. */
    bool (*decode)(struct bytes code, struct instruction *instruction);
    uint8_t shortest_call, longest_call; /* equal where all instructions have one size */
};

extern const struct instruction_set x86_64_instructions, arm64_instructions;
