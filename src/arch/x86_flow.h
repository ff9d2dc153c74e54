/* The length of an x86 instruction, and what it does to the flow of control. */
#pragma once

#include "base/cursor.h"

enum instruction_kind {
    INSTRUCTION_PLAIN,
    INSTRUCTION_CONDITIONAL,
    INSTRUCTION_JUMP,
    INSTRUCTION_CALL,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_FAR, /* a system call, for one */
};

struct instruction {
    enum instruction_kind kind;
    uint8_t size;         /* 0: the bytes are no instruction */
    int32_t displacement; /* of a direct branch's target from the next instruction */
};

struct instruction_decoder;

struct instruction_decoder *instruction_decoder_new(bool is_32_bit);
void instruction_decoder_free(struct instruction_decoder *decoder);
struct instruction instruction_decode(struct instruction_decoder *decoder, struct bytes code);
