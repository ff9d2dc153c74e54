#include "resolve/disassemble/decoding.h"

#include "arch/assembly.h"
#include "arch/instruction.h"
#include "base/text.h"

string_id decoding_string(struct machine_code *code, const char *text)
{
    AUTO_FREE char *mended = text_escape(text, TEXT_PLAIN);
    return string_intern(&code->strings, mended);
}

void decoding_add_routine(struct machine_code *code, struct code_routine routine, const uint8_t *bytes)
{
    const struct code_routine *last = code->routines.count ? vector_last(&code->routines) : NULL;
    if (last && routine.offset < last->offset + last->size)
        return;
    routine.first_byte = code->bytes.count;
    vector_append(&code->bytes, bytes, routine.size);
    vector_push(&code->routines, routine);
}

static enum code_flow flow_of(enum instruction_kind kind)
{
    switch (kind) {
    case INSTRUCTION_CALL:
        return FLOW_CALL;
    case INSTRUCTION_INDIRECT_CALL:
        return FLOW_INDIRECT_CALL;
    case INSTRUCTION_CONDITIONAL:
        return FLOW_BRANCH;
    case INSTRUCTION_JUMP:
        return FLOW_JUMP;
    case INSTRUCTION_INDIRECT_JUMP:
        return FLOW_INDIRECT_JUMP;
    case INSTRUCTION_RETURN:
        return FLOW_RETURN;
    default:
        return FLOW_NEXT;
    }
}

static struct code_instruction decode(const struct arch *arch, struct bytes bytes, uint64_t address)
{
    struct code_instruction instruction = {.target = NO_OFFSET, .flow = FLOW_UNKNOWN, .size = 1};
    struct instruction decoded;
    if (!arch->instructions->decode(bytes, &decoded))
        return instruction;
    instruction.size = decoded.size;
    instruction.flow = flow_of(decoded.kind);
    if (instruction.flow == FLOW_CALL || instruction.flow == FLOW_BRANCH || instruction.flow == FLOW_JUMP)
        instruction.target = address + (uint64_t)decoded.distance;
    return instruction;
}

void decoding_run(struct machine_code *code, const struct arch *arch, bool wants_text)
{
    struct speller *speller = wants_text ? speller_new(arch) : NULL;
    vector_each (routine, &code->routines) {
        routine->first_instruction = (uint32_t)code->instructions.count;
        for (uint64_t at = 0; at < routine->size; at += vector_last(&code->instructions)->size) {
            const uint8_t *bytes = code->bytes.items + routine->first_byte + at;
            const uint64_t address = routine->elf_vaddr + at;
            struct code_instruction added = decode(arch, (struct bytes){bytes, routine->size - at}, address);
            added.offset = routine->offset + at;
            if (speller)
                added.text = string_intern(
                    &code->strings, speller_spell(speller, (struct bytes){bytes, added.size}, address));
            vector_push(&code->instructions, added);
        }
        routine->instruction_count = (uint32_t)code->instructions.count - routine->first_instruction;
    }
    speller_free(speller);
}
