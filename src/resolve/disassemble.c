#include "resolve/disassemble.h"

#include "arch/assembly.h"
#include "base/text.h"
#include "resolve/machine/code_reader.h"

struct disassembler {
    struct code_reader *reader;
    struct speller *speller; /* NULL unless text is wanted */
    struct machine_code *code;
    u64_vector elf_vaddrs; /* by instruction */
};

static string_id add_string(struct machine_code *code, const char *text)
{
    AUTO_FREE char *mended = text_escape(text, TEXT_PLAIN);
    return string_intern(&code->strings, mended);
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

static void set_target(struct disassembler *disassembler, struct code_instruction *instruction,
                       uint64_t elf_vaddr)
{
    struct binary *binary = disassembler->reader->binary;
    if (!binary_offset_of_vaddr(binary, elf_vaddr, &instruction->target))
        return;
    const struct symbol *symbol = binary_symbol_at(binary, elf_vaddr);
    if (symbol && symbol->elf_vaddr == elf_vaddr)
        instruction->target_symbol = add_string(disassembler->code, symbol->name);
}

/* Adds the first instruction of `bytes`, and returns its size. */
static uint8_t add_instruction(struct disassembler *disassembler, struct bytes bytes, uint64_t offset,
                               uint64_t elf_vaddr)
{
    struct code_reader *reader = disassembler->reader;
    struct code_instruction added = {offset, NO_OFFSET, .flow = FLOW_UNKNOWN, .size = 1};
    struct instruction decoded;
    if (reader->arch->instructions->decode(bytes, &decoded)) {
        added.size = decoded.size;
        added.flow = flow_of(decoded.kind);
    }
    if (added.flow == FLOW_CALL || added.flow == FLOW_BRANCH || added.flow == FLOW_JUMP)
        set_target(disassembler, &added, elf_vaddr + (uint64_t)decoded.distance);
    const char *text = disassembler->speller ? speller_spell(disassembler->speller, bytes, elf_vaddr) : NULL;
    added.text = text ? string_intern(&disassembler->code->strings, text) : 0;
    vector_push(&disassembler->code->instructions, added);
    vector_push(&disassembler->elf_vaddrs, elf_vaddr);
    return added.size;
}

/* The routine around an offset, without its instructions; empty if nothing delimits one. */
static struct code_routine delimit(struct disassembler *disassembler, uint64_t offset)
{
    struct code_reader *reader = disassembler->reader;
    struct code_routine routine = {0};
    uint64_t elf_vaddr;
    if (!binary_vaddr_of_offset(reader->binary, offset, &elf_vaddr))
        return routine;
    const struct symbol *symbol = binary_symbol_at(reader->binary, elf_vaddr);
    struct code_range range;
    if (symbol)
        range = (struct code_range){symbol->elf_vaddr, symbol->elf_vaddr + symbol->size};
    if ((!symbol && !cfi_function_at(reader->cfi, elf_vaddr, &range)) ||
        !binary_offset_of_vaddr(reader->binary, range.start, &routine.offset))
        return routine;
    routine.elf_vaddr = range.start;
    routine.size = MIN(range.end - range.start, binary_code(reader->binary, range.start).size);
    routine.symbol = symbol ? add_string(disassembler->code, symbol->name) : 0;
    return routine;
}

/* Assembly may nest its symbols, and then the first to be found stands for all. */
static bool follows_last(const struct machine_code *code, const struct code_routine *routine)
{
    const struct code_routine *last = code->routines.count ? vector_last(&code->routines) : NULL;
    return !last || (routine->offset >= last->offset + last->size &&
                     routine->elf_vaddr >= last->elf_vaddr + last->size);
}

static void add_routine(struct disassembler *disassembler, struct code_routine routine)
{
    struct machine_code *code = disassembler->code;
    const uint8_t *bytes = binary_code(disassembler->reader->binary, routine.elf_vaddr).data;
    routine.first_byte = code->bytes.count;
    vector_append(&code->bytes, bytes, routine.size);
    routine.first_instruction = (uint32_t)code->instructions.count;
    for (uint64_t at = 0; at < routine.size;)
        at += add_instruction(disassembler, (struct bytes){bytes + at, routine.size - at},
                              routine.offset + at, routine.elf_vaddr + at);
    routine.instruction_count = (uint32_t)code->instructions.count - routine.first_instruction;
    vector_push(&code->routines, routine);
}

static void add_frames(struct disassembler *disassembler, struct workers *workers)
{
    struct machine_code *code = disassembler->code;
    struct symbolization names = {0};
    binary_symbolize(disassembler->reader->binary,
                     (struct symbolize_request){disassembler->elf_vaddrs.items,
                                                disassembler->elf_vaddrs.count, NAMES_INLINES, workers,
                                                .wants_discriminators = true},
                     &names);
    vector_each (source, &names.functions) {
        struct function function = {.start_line = source->start_line};
        function.name = add_string(code, source->name);
        function.system_name = add_string(code, source->system_name);
        function.file = add_string(code, source->file);
        vector_push(&code->functions, function);
    }
    vector_each (frame, &names.frames)
        vector_push(&code->frames, (struct code_frame){frame->function, frame->line, frame->discriminator});
    for (size_t i = 0; i < names.chains.count; i++) {
        code->instructions.items[i].first_frame = names.chains.items[i].first_frame;
        code->instructions.items[i].frame_count = names.chains.items[i].frame_count;
    }
    symbolization_free(&names);
}

bool disassemble(struct binary *binary, const struct code_request *request, struct workers *workers,
                 struct machine_code *code)
{
    const struct arch *arch = arch_of_binary(binary);
    if (!arch || !arch->instructions)
        return false;
    struct disassembler disassembler = {code_reader_new(binary),
                                        request->wants_text ? speller_new(arch) : NULL, code};
    vector_each (offset, &request->offsets) {
        if (machine_code_routine_at(code, *offset) != NO_ID)
            continue;
        const struct code_routine routine = delimit(&disassembler, *offset);
        if (routine.size && follows_last(code, &routine))
            add_routine(&disassembler, routine);
    }
    add_frames(&disassembler, workers);
    vector_free(&disassembler.elf_vaddrs);
    speller_free(disassembler.speller);
    code_reader_free(disassembler.reader);
    return true;
}
