#include "resolve/machine/code_reader.h"

enum { MAX_PROLOGUE_INSTRUCTIONS = 32 };

const struct arch *arch_of_binary(struct binary *binary)
{
    if (!binary)
        return NULL;
    const struct binary_identity identity = binary_identify(binary);
    return arch_by_machine(identity.machine, identity.is_64_bit ? 8 : 4);
}

struct code_reader *code_reader_new(struct binary *binary)
{
    const struct arch *arch = arch_of_binary(binary);
    if (!arch)
        return NULL;
    struct code_reader *reader = memory_new(1, sizeof *reader);
    *reader = (struct code_reader){.binary = binary, .arch = arch, .cfi = binary_cfi(binary)};
    return reader;
}

void code_reader_free(struct code_reader *reader)
{
    if (!reader)
        return;
    cfi_free(reader->cfi);
    free(reader);
}

bool code_reader_decode(struct code_reader *reader, uint64_t elf_vaddr, struct instruction *instruction)
{
    return reader->arch->instructions->decode(binary_code(reader->binary, elf_vaddr), instruction);
}

enum instruction_kind code_reader_call_before(struct code_reader *reader, uint64_t return_vaddr,
                                              uint64_t *target)
{
    const struct instruction_set *set = reader->arch->instructions;
    enum instruction_kind kind = INSTRUCTION_OTHER;
    for (unsigned size = set->shortest_call; size <= set->longest_call; size++) {
        struct instruction call;
        if (!code_reader_decode(reader, return_vaddr - size, &call) || call.size != size)
            continue;
        if (call.kind == INSTRUCTION_INDIRECT_CALL)
            return call.kind;
        if (call.kind == INSTRUCTION_CALL) {
            kind = call.kind;
            *target = return_vaddr - size + (uint64_t)call.distance;
        }
    }
    return kind;
}

struct instruction code_reader_ahead(struct code_reader *reader, uint64_t elf_vaddr)
{
    struct instruction next;
    for (int i = 0; i < MAX_PROLOGUE_INSTRUCTIONS && code_reader_decode(reader, elf_vaddr, &next); i++) {
        if (next.kind != INSTRUCTION_OTHER)
            return next;
        elf_vaddr += next.size;
    }
    return (struct instruction){0};
}

enum instruction_kind code_reader_behind(struct code_reader *reader, uint64_t elf_vaddr)
{
    const struct instruction_set *set = reader->arch->instructions;
    if (!set || set->shortest_call != set->longest_call || elf_vaddr % set->shortest_call)
        return INSTRUCTION_OTHER;
    struct instruction last;
    for (int i = 0;
         i < MAX_PROLOGUE_INSTRUCTIONS && code_reader_decode(reader, elf_vaddr -= set->shortest_call, &last);
         i++)
        if (last.kind != INSTRUCTION_OTHER)
            return last.kind;
    return INSTRUCTION_OTHER;
}
