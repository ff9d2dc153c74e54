#include "arch/x86_64_common.h"

enum { REX = 0x40, REX_WIDE = 8, ESCAPE = 0x0f, RSP = 4, RBP = 5, MODE_REGISTER = 3 };

struct operands {
    uint8_t mode, reg, base;
};

/* Passes the ModRM byte, with the index byte and the displacement that it calls for. */
static struct operands take_operands(struct cursor *code)
{
    const uint8_t byte = cursor_u8(code);
    struct operands operands = {byte >> 6, byte >> 3 & 7, byte & 7};
    if (operands.mode != MODE_REGISTER && operands.base == RSP)
        operands.base = cursor_u8(code) & 7;
    if (operands.mode == 1)
        cursor_skip(code, 1);
    else if (operands.mode == 2 || (operands.mode == 0 && operands.base == RBP))
        cursor_skip(code, 4);
    return operands;
}

/* Passes the rest of an instruction that neither branches nor links a frame. */
static bool take_plain(struct cursor *code, unsigned opcode, bool is_wide)
{
    if (opcode >= 0x50 && opcode <= 0x5f) /* push, pop */
        return true;
    if (opcode >= 0xb8 && opcode <= 0xbf) /* mov of a constant */
        return cursor_bytes(code, is_wide ? 8 : 4).size;

    const struct operands operands = take_operands(code);
    switch (opcode) {
    case 0x80: /* arithmetic with a constant */
    case 0x83:
    case 0xc1:
        return cursor_bytes(code, 1).size;
    case 0x81:
        return cursor_bytes(code, 4).size;
    case 0x89: /* mov */
    case 0x8b:
        return operands.mode != MODE_REGISTER || (operands.reg != RSP && operands.base != RSP);
    case 0x8d: /* lea */
        return operands.mode != MODE_REGISTER && operands.reg != RBP;
    case 0x84: /* test */
    case 0x85:
    case ESCAPE << 8 | 0xb6: /* movzx */
    case ESCAPE << 8 | 0xb7:
        return true;
    default: /* arithmetic */
        return opcode < 0x40 && (opcode & 7) < 4;
    }
}

bool x86_64_decode_common(struct bytes code, struct instruction *instruction)
{
    struct cursor rest = cursor_over(code, HOST_IS_BIG_ENDIAN);
    const uint8_t rex = code.size && (code.data[0] & 0xf0) == REX ? cursor_u8(&rest) : 0;
    unsigned opcode = cursor_u8(&rest);
    if (opcode == ESCAPE)
        opcode = ESCAPE << 8 | cursor_u8(&rest);

    *instruction = (struct instruction){opcode == 0xe8                     ? INSTRUCTION_CALL
                                        : opcode == 0xe9 || opcode == 0xeb ? INSTRUCTION_JUMP
                                                                           : INSTRUCTION_CONDITIONAL};
    if (opcode == 0xeb || opcode >> 4 == 7) {
        instruction->distance = (int64_t)(int8_t)cursor_u8(&rest);
    } else if (opcode == 0xe8 || opcode == 0xe9 || opcode >> 4 == (ESCAPE << 4 | 8)) {
        instruction->distance = (int32_t)cursor_u32(&rest);
    } else if (take_plain(&rest, opcode, rex & REX_WIDE)) {
        instruction->kind = INSTRUCTION_OTHER;
    } else {
        return false;
    }
    instruction->size = (uint8_t)(code.size - rest.left);
    instruction->distance += instruction->kind == INSTRUCTION_OTHER ? 0 : instruction->size;
    return !rest.failed;
}
