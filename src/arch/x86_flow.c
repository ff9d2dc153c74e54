/*
 * libipt has the length decoder that keeps up with Intel's instruction sets, where general disassemblers stop
 * at AVX-512. It offers it only inside a trace decoder, so we give that a trace which merely says where
 * execution starts, and ask for the first instruction.
 */
#include "arch/x86_flow.h"

#include <intel-pt.h>

#include "base/memory.h"

enum { START_ADDR = 0x10000, LONGEST_PREAMBLE = 32 };

struct flow_decoder {
    uint8_t preamble[LONGEST_PREAMBLE];
    struct pt_insn_decoder *decoder;
    struct bytes code;
};

static int read_code(uint8_t *buffer, size_t size, __attribute__((unused)) const struct pt_asid *space,
                     uint64_t address, void *context)
{
    const struct flow_decoder *decoder = context;
    const uint64_t offset = address - START_ADDR;
    if (offset >= decoder->code.size)
        return -pte_nomap;
    size = MIN(size, decoder->code.size - offset);
    memcpy(buffer, decoder->code.data + offset, size);
    return (int)size;
}

struct flow_decoder *flow_decoder_new(bool is_32_bit)
{
    const struct pt_packet packets[] = {
        {.type = ppt_psb},
        {.type = ppt_mode,
         .payload.mode = {pt_mol_exec, .bits.exec = pt_set_exec_mode(is_32_bit ? ptem_32bit : ptem_64bit)}},
        {.type = ppt_fup, .payload.ip = {pt_ipc_sext_48, START_ADDR}},
        {.type = ppt_psbend},
    };
    struct flow_decoder *decoder = memory_new(1, sizeof *decoder);
    struct pt_config config;
    pt_config_init(&config);
    config.begin = decoder->preamble;
    config.end = config.begin + sizeof decoder->preamble;
    struct pt_encoder *encoder = pt_alloc_encoder(&config);
    decoder->decoder = pt_insn_alloc_decoder(&config);
    if (!encoder || !decoder->decoder)
        memory_exhausted();
    for (size_t i = 0; i < COUNT_OF(packets); i++)
        pt_enc_next(encoder, &packets[i]);
    pt_free_encoder(encoder);
    pt_image_set_callback(pt_insn_get_image(decoder->decoder), read_code, decoder);
    return decoder;
}

void flow_decoder_free(struct flow_decoder *decoder)
{
    if (decoder)
        pt_insn_free_decoder(decoder->decoder);
    free(decoder);
}

static bool is_prefix(uint8_t byte)
{
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3};
    const bool is_rex = (byte & 0xf0) == 0x40;
    return is_rex || memchr(prefixes, byte, sizeof prefixes);
}

/* A near branch is prefixes, an opcode, and then either a displacement or an indirect operand. */
static struct instruction near_branch(const struct pt_insn *insn, enum instruction_kind direct,
                                      enum instruction_kind indirect)
{
    enum { OPCODE_INDIRECT = 0xff, OPCODE_ESCAPE = 0x0f };
    struct cursor bytes = cursor_over((struct bytes){insn->raw, insn->size}, HOST_IS_BIG_ENDIAN);
    uint8_t opcode;
    while (is_prefix(opcode = cursor_u8(&bytes)))
        continue;
    if (opcode == OPCODE_INDIRECT)
        return (struct instruction){indirect, insn->size};
    cursor_skip(&bytes, opcode == OPCODE_ESCAPE);
    const int32_t displacement = bytes.left == 1   ? (int8_t)cursor_u8(&bytes)
                                 : bytes.left == 2 ? (int16_t)cursor_u16(&bytes)
                                                   : (int32_t)cursor_u32(&bytes);
    return (struct instruction){direct, insn->size, (int64_t)insn->size + displacement};
}

struct instruction flow_decode(struct flow_decoder *decoder, struct bytes code)
{
    decoder->code = code;
    struct pt_event event;
    for (int status = pt_insn_sync_set(decoder->decoder, 0); status > 0 && (status & pts_event_pending);)
        status = pt_insn_event(decoder->decoder, &event, sizeof event);
    /* Where a branch goes is not in the trace, which is an error; but the instruction is filled in first. */
    struct pt_insn insn = {.iclass = ptic_error};
    pt_insn_next(decoder->decoder, &insn, sizeof insn);
    switch (insn.iclass) {
    case ptic_error:
        return (struct instruction){0};
    case ptic_cond_jump:
        return near_branch(&insn, INSTRUCTION_CONDITIONAL, INSTRUCTION_CONDITIONAL);
    case ptic_jump:
        return near_branch(&insn, INSTRUCTION_JUMP, INSTRUCTION_INDIRECT_JUMP);
    case ptic_call:
        return near_branch(&insn, INSTRUCTION_CALL, INSTRUCTION_INDIRECT_CALL);
    case ptic_return:
        return (struct instruction){INSTRUCTION_RETURN, insn.size};
    case ptic_far_call:
    case ptic_far_return:
    case ptic_far_jump:
        return (struct instruction){INSTRUCTION_FAR, insn.size};
    default:
        return (struct instruction){INSTRUCTION_OTHER, insn.size};
    }
}
