#include <capstone/capstone.h>

#include "arch/x86_64_common.h"
#include "base/memory.h"

void decoder_free(struct decoder *decoder)
{
    if (!decoder->decoded)
        return;
    cs_free(decoder->decoded, 1);
    cs_close(&decoder->capstone);
    decoder->decoded = NULL;
}

static void start_decoder(struct decoder *decoder)
{
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->capstone) != CS_ERR_OK ||
        cs_option(decoder->capstone, CS_OPT_DETAIL, CS_OPT_ON) != CS_ERR_OK ||
        !(decoder->decoded = cs_malloc(decoder->capstone)))
        memory_exhausted();
}

static bool is_register(const cs_x86_op *operand, x86_reg name)
{
    return operand->type == X86_OP_REG && operand->reg == name;
}

static bool links_frame(const cs_insn *decoded, int64_t *distance)
{
    const cs_x86_op *target = &decoded->detail->x86.operands[0], *source = target + 1;
    if ((decoded->id != X86_INS_MOV && decoded->id != X86_INS_LEA) || !is_register(target, X86_REG_RBP))
        return false;
    if (decoded->id == X86_INS_MOV)
        return is_register(source, X86_REG_RSP);
    *distance = source->mem.disp;
    return source->mem.base == X86_REG_RSP && source->mem.index == X86_REG_INVALID;
}

static bool decode(struct decoder *decoder, struct bytes code, struct instruction *instruction)
{
    if (x86_64_decode_common(code, instruction))
        return true;
    if (!decoder->decoded)
        start_decoder(decoder);
    /* At address zero, a branch's target is its distance. */
    uint64_t address = 0;
    const csh handle = decoder->capstone;
    const cs_insn *decoded = decoder->decoded;
    if (!code.size || !cs_disasm_iter(handle, &code.data, &code.size, &address, decoder->decoded))
        return false;

    *instruction = (struct instruction){.size = (uint8_t)decoded->size};
    const cs_x86_op *operand = &decoded->detail->x86.operands[0];
    const bool is_call = cs_insn_group(handle, decoded, CS_GRP_CALL);
    if (is_call || cs_insn_group(handle, decoded, CS_GRP_JUMP) ||
        cs_insn_group(handle, decoded, CS_GRP_BRANCH_RELATIVE)) {
        if (operand->type == X86_OP_IMM) {
            instruction->kind = is_call                      ? INSTRUCTION_CALL
                                : decoded->id == X86_INS_JMP ? INSTRUCTION_JUMP
                                                             : INSTRUCTION_CONDITIONAL;
            instruction->distance = operand->imm;
        } else {
            instruction->kind = is_call ? INSTRUCTION_INDIRECT_CALL : INSTRUCTION_INDIRECT_JUMP;
        }
    } else if (cs_insn_group(handle, decoded, CS_GRP_RET) || decoded->id == X86_INS_UD2 ||
               decoded->id == X86_INS_INT3 || decoded->id == X86_INS_HLT) {
        instruction->kind = INSTRUCTION_RETURN;
    } else if (links_frame(decoded, &instruction->distance)) {
        instruction->kind = INSTRUCTION_LINK;
    }
    return true;
}

/* The two spellings of "mov %rsp, %rbp", and the start of any "lea ..., %rbp" that has an index byte. */
static bool may_link(struct bytes code)
{
    for (const uint8_t *at = code.data; code.size >= 3; at++, code.size--)
        if (at[0] == 0x48 && ((at[1] == 0x89 && at[2] == 0xe5) || (at[1] == 0x8b && at[2] == 0xec) ||
                              (at[1] == 0x8d && (at[2] & 0x3f) == 0x2c)))
            return true;
    return false;
}

/* Not counting prefixes, without which a call is still a call. */
const struct instruction_set x86_64_instructions = {decode, may_link, .shortest_call = 2, .longest_call = 7};
