/* Generated code has no ELF address, so it is shown at the one that it was loaded at. */
#include "resolve/disassemble.h"
#include "resolve/disassemble/decoding.h"

static void add_frame(const struct jitdump *dump, struct code_instruction *instruction,
                      struct machine_code *code)
{
    struct jit_source source;
    if (!jitdump_source(dump, instruction->offset, &source))
        return;
    const string_id name = decoding_string(code, source.name);
    const struct function function = {name, name, decoding_string(code, source.file)};
    if (!code->functions.count || memcmp(vector_last(&code->functions), &function, sizeof function) != 0)
        vector_push(&code->functions, function);
    instruction->first_frame = (uint32_t)code->frames.count;
    instruction->frame_count = 1;
    vector_push(&code->frames, (struct code_frame){(uint32_t)code->functions.count - 1, source.line});
}

/* The bytes are those of the moment of loading, and so are the addresses in them. */
static void settle_target(const struct jitdump *dump, const struct jit_code *loaded,
                          struct code_instruction *instruction, struct machine_code *code)
{
    const uint64_t runtime_addr = instruction->target;
    struct jit_source source;
    if (runtime_addr == NO_OFFSET)
        return;
    if (runtime_addr - loaded->runtime_addr < loaded->bytes.size)
        instruction->target = loaded->file_offset + (runtime_addr - loaded->runtime_addr);
    else if (!jitdump_locate(dump, runtime_addr, loaded->time, &instruction->target))
        instruction->target = NO_OFFSET;
    if (machine_code_jump_target(code, instruction) == NO_ID &&
        jitdump_source(dump, instruction->target, &source))
        instruction->target_name = decoding_string(code, source.name);
}

bool disassemble_jitdump(const struct jitdump *dump, const struct code_request *request,
                         struct machine_code *code)
{
    const struct arch *arch = arch_by_machine(jitdump_machine(dump), sizeof(uint64_t));
    if (!arch || !arch->instructions)
        return false;
    struct jit_code loaded;
    vector_each (offset, &request->offsets)
        if (jitdump_code(dump, *offset, &loaded))
            decoding_add_routine(
                code, (struct code_routine){loaded.file_offset, loaded.bytes.size, loaded.runtime_addr},
                loaded.bytes.data);
    decoding_run(code, arch, request->wants_text);
    vector_each (instruction, &code->instructions) {
        add_frame(dump, instruction, code);
        if (jitdump_code(dump, instruction->offset, &loaded))
            settle_target(dump, &loaded, instruction, code);
    }
    return true;
}
