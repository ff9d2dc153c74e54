#include "arch/x86_frame.h"

#include "arch/instruction.h"

/* The ModRM bytes of instructions that write the stack pointer. */
enum { ADD = 0xc4, AND = 0xe4, SUBTRACT = 0xec, FROM_FRAME_POINTER = 0xec, REGISTER_FIELD = 0x38 };

enum { REX = 0x40, REX_WIDE = 8, REX_REGISTER = 4, REX_BASE = 1, WORD_BYTES = 8 };

struct frame {
    bool is_linked, varies;
    int64_t depth;
};

static void move_stack_pointer(struct frame *frame, struct cursor code)
{
    enum { POP_FRAME_POINTER = 0x5d, LEAVE = 0xc9 };
    const uint8_t first = cursor_u8(&code), rex = (first & 0xf0) == REX ? first : 0;
    const uint8_t opcode = rex ? cursor_u8(&code) : first, modrm = cursor_u8(&code);
    if ((opcode & 0xf8) == 0x50 || opcode == 0x68 || opcode == 0x6a ||
        (opcode == 0xff && (modrm & REGISTER_FIELD) == 0x30))
        frame->depth += WORD_BYTES;
    else if (opcode == LEAVE || (opcode == POP_FRAME_POINTER && !(rex & REX_BASE)))
        frame->is_linked = false;
    else if ((opcode & 0xf8) == 0x58)
        frame->depth -= WORD_BYTES;
    if ((rex & (REX_WIDE | REX_BASE)) != REX_WIDE || (modrm & ~REGISTER_FIELD) != ADD)
        return;
    if (opcode == 0x81 || opcode == 0x83) {
        const int64_t amount = opcode == 0x81 ? (int32_t)cursor_u32(&code) : (int8_t)cursor_u8(&code);
        frame->depth += modrm == SUBTRACT ? amount : modrm == ADD ? -amount : 0;
        frame->varies |= modrm == AND;
    }
    /* alloca subtracts a register, or moves one in. So does an epilogue, but only the frame pointer. */
    frame->varies |=
        opcode == 0x29 || (opcode == 0x89 && (modrm != FROM_FRAME_POINTER || rex & REX_REGISTER));
}

bool x86_frame_depth(struct bytes function, size_t at, uint64_t *depth)
{
    struct frame frame = {0}, at_branch = {0}, found = {0};
    struct instruction next;
    for (size_t offset = 0; offset < function.size; offset += next.size) {
        const struct bytes code = {function.data + offset, function.size - offset};
        if (!x86_64_instructions.decode(code, &next))
            return false;
        found = offset <= at ? frame : found;
        move_stack_pointer(&frame, cursor_over((struct bytes){code.data, next.size}, HOST_IS_BIG_ENDIAN));
        if (frame.varies)
            return false;
        const bool jumps = next.kind == INSTRUCTION_JUMP || next.kind == INSTRUCTION_INDIRECT_JUMP;
        if (next.kind == INSTRUCTION_LINK)
            frame = (struct frame){.is_linked = true, .depth = next.distance};
        else if (frame.is_linked && (jumps || next.kind == INSTRUCTION_CONDITIONAL))
            at_branch = frame;
        else if (jumps || next.kind == INSTRUCTION_RETURN) /* only a branch leads past an epilogue */
            frame = at_branch;
    }
    *depth = (uint64_t)found.depth;
    return found.is_linked && found.depth >= 0;
}
