#include <inttypes.h>

#include "base/sort.h"
#include "resolve/disassemble.h"
#include "resolve/disassemble/decoding.h"
#include "resolve/machine/code_reader.h"

/* Where an instruction leads out of its routine. */
struct departure {
    uint64_t elf_vaddr;
    struct code_instruction *instruction;
};

static bool vaddr_of(struct code_image image, uint64_t offset, uint64_t *elf_vaddr)
{
    *elf_vaddr = image.text_vaddr + offset;
    return image.text_vaddr || binary_vaddr_of_offset(image.binary, offset, elf_vaddr);
}

/* NO_OFFSET outside the image. */
static uint64_t offset_of(struct code_image image, uint64_t elf_vaddr)
{
    uint64_t offset;
    if (elf_vaddr < image.text_vaddr || !binary_offset_of_vaddr(image.binary, elf_vaddr, &offset))
        return NO_OFFSET;
    return image.text_vaddr ? elf_vaddr - image.text_vaddr : offset;
}

/* Passes over a place that neither a symbol nor the unwind tables delimit. */
static void add_routine_around(struct code_image image, struct cfi *cfi, uint64_t elf_vaddr,
                               struct machine_code *code)
{
    const struct symbol *symbol = binary_symbol_at(image.binary, elf_vaddr);
    struct code_range range;
    if (symbol)
        range = (struct code_range){symbol->elf_vaddr, symbol->elf_vaddr + symbol->size};
    else if (!cfi_function_at(cfi, elf_vaddr, &range))
        return;
    const struct bytes bytes = binary_code(image.binary, range.start);
    struct code_routine routine = {offset_of(image, range.start), MIN(range.end - range.start, bytes.size),
                                   range.start};
    /* Names are looked up in the order of addresses, which a strange file need not share with its offsets. */
    const struct code_routine *last = code->routines.count ? vector_last(&code->routines) : NULL;
    if (routine.offset == NO_OFFSET || !routine.size || (last && range.start < last->elf_vaddr + last->size))
        return;
    routine.symbol = symbol ? decoding_string(code, symbol->name) : 0;
    decoding_add_routine(code, routine, bytes.data);
}

static void name_targets(struct binary *binary, const struct departure *departures, size_t count,
                         struct machine_code *code)
{
    AUTO_FREE uint64_t *elf_vaddrs = memory_new(count, sizeof *elf_vaddrs);
    for (size_t i = 0; i < count; i++)
        elf_vaddrs[i] = departures[i].elf_vaddr;
    AUTO(symbolization_free) struct symbolization names = {0};
    binary_symbolize(binary, (struct symbolize_request){elf_vaddrs, count, NAMES_SYMBOLS}, &names);
    for (size_t i = 0; i < count; i++) {
        const struct source_chain chain = names.chains.items[i];
        if (!chain.frame_count)
            continue;
        const struct source_function *function =
            &names.functions.items[names.frames.items[chain.first_frame].function];
        const struct symbol *symbol = binary_symbol_at(binary, elf_vaddrs[i]);
        const uint64_t distance = symbol ? elf_vaddrs[i] - symbol->elf_vaddr : 0;
        const char *part = strstr(function->name, ".cold") ? "" : routine_part(function->system_name);
        AUTO_FREE char *name = distance ? string_format("%s%s+0x%" PRIx64, function->name, part, distance)
                                        : string_format("%s%s", function->name, part);
        departures[i].instruction->target_name = decoding_string(code, name);
    }
}

static void settle_targets(struct code_image image, bool wants_names, struct machine_code *code)
{
    AUTO_FREE VECTOR(struct departure) departures = {0};
    vector_each (instruction, &code->instructions) {
        const uint64_t elf_vaddr = instruction->target;
        if (elf_vaddr == NO_OFFSET || (instruction->target = offset_of(image, elf_vaddr)) == NO_OFFSET)
            continue;
        const struct symbol *symbol = binary_symbol_at(image.binary, elf_vaddr);
        if (symbol && symbol->elf_vaddr == elf_vaddr)
            instruction->target_symbol = decoding_string(code, symbol->name);
        if (wants_names && machine_code_jump_target(code, instruction) == NO_ID)
            vector_push(&departures, (struct departure){elf_vaddr, instruction});
    }
    vector_sort_by_key(&departures);
    if (departures.count)
        name_targets(image.binary, departures.items, departures.count, code);
}

static void add_frames(struct binary *binary, struct workers *workers, struct machine_code *code)
{
    AUTO_FREE uint64_t *elf_vaddrs = memory_new(code->instructions.count, sizeof *elf_vaddrs);
    vector_each (routine, &code->routines)
        routine_each_instruction(at, routine) elf_vaddrs[at] =
            routine_address(routine, &code->instructions.items[at]);
    AUTO(symbolization_free) struct symbolization names = {0};
    binary_symbolize(binary,
                     (struct symbolize_request){elf_vaddrs, code->instructions.count, NAMES_INLINES, workers,
                                                .wants_discriminators = true},
                     &names);
    vector_each (source, &names.functions) {
        struct function function = {.start_line = source->start_line};
        function.name = decoding_string(code, source->name);
        function.system_name = decoding_string(code, source->system_name);
        function.file = decoding_string(code, source->file);
        vector_push(&code->functions, function);
    }
    vector_each (frame, &names.frames)
        vector_push(&code->frames, (struct code_frame){frame->function, frame->line, frame->discriminator});
    for (size_t i = 0; i < names.chains.count; i++) {
        code->instructions.items[i].first_frame = names.chains.items[i].first_frame;
        code->instructions.items[i].frame_count = names.chains.items[i].frame_count;
    }
}

bool disassemble(struct code_image image, const struct code_request *request, struct workers *workers,
                 struct machine_code *code)
{
    const struct arch *arch = arch_of_binary(image.binary);
    if (!arch || !arch->instructions)
        return false;
    struct cfi *cfi = binary_cfi(image.binary);
    uint64_t elf_vaddr;
    vector_each (offset, &request->offsets)
        if (machine_code_routine_at(code, *offset) == NO_ID && vaddr_of(image, *offset, &elf_vaddr))
            add_routine_around(image, cfi, elf_vaddr, code);
    cfi_free(cfi);
    decoding_run(code, arch, request->wants_text);
    settle_targets(image, request->wants_text, code);
    add_frames(image.binary, workers, code);
    return true;
}
