#include "resolve/unwind/rules.h"

#include "base/table.h"
#include "base/text.h"
#include "resolve/machine/code_reader.h"

struct known_address {
    uint64_t offset;
    module_id module;
    uint32_t machine; /* the key ends here; a module with no binary may be run in either width */
    uint32_t rule;
};

struct unwind_rules {
    TABLE(struct known_address) addresses;
    TABLE(struct unwind_rule) distinct;   /* few, so they stay in the processor's cache */
    VECTOR(struct code_reader *) readers; /* by module */
};

struct unwind_rules *unwind_rules_new(void)
{
    return memory_new(1, sizeof(struct unwind_rules));
}

void unwind_rules_free(struct unwind_rules *rules)
{
    if (!rules)
        return;
    vector_each (reader, &rules->readers)
        code_reader_free(*reader);
    vector_free(&rules->readers);
    table_free(&rules->addresses);
    table_free(&rules->distinct);
    free(rules);
}

static struct cfi_value in_register(uint8_t base, int offset)
{
    return (struct cfi_value){.kind = CFI_REGISTER, .base = base, .offset = offset};
}

static struct cfi_value saved_at(uint8_t target, int offset)
{
    return (struct cfi_value){.kind = CFI_SAVED, .target = target, .offset = offset};
}

static struct unwind_rule entry_rule(const struct arch *arch)
{
    return (struct unwind_rule){
        .origin = RULE_FROM_CODE,
        .row.cfa = in_register(arch->stack_pointer, arch_entry_cfa(arch)),
        .row.return_address = arch->link_register == NO_REGISTER ? saved_at(0, -arch->word_size)
                                                                 : in_register(arch->link_register, 0),
    };
}

static struct unwind_rule frame_pointer_rule(const struct arch *arch)
{
    const struct frame_record *record = &arch->record;
    if (arch->frame_pointer == NO_REGISTER)
        return (struct unwind_rule){.origin = RULE_NONE};
    return (struct unwind_rule){
        .origin = RULE_FRAME_POINTER,
        .loses_stack = !record->fixes_stack,
        .row.cfa = in_register(arch->frame_pointer, record->caller_stack_at),
        .row.return_address = saved_at(0, record->return_address_at - record->caller_stack_at),
        .row.moved_count = 1,
        .row.moved = {saved_at(arch->frame_pointer, record->frame_pointer_at - record->caller_stack_at)},
    };
}

static struct unwind_rule signal_rule(const struct arch *arch)
{
    const struct signal_frame *signal = arch->signal_frame;
    struct unwind_rule rule = {
        .origin = RULE_FROM_CODE,
        .row.is_signal_frame = true,
        .row.cfa = in_register(arch->stack_pointer, 0),
        .row.return_address = saved_at(0, signal->registers_at + signal->pc_slot * arch->word_size),
        .row.moved_count = arch->register_count,
    };
    for (uint8_t number = 0; number < arch->register_count; number++)
        rule.row.moved[number] =
            saved_at(number, signal->registers_at + signal->slots[number] * arch->word_size);
    return rule;
}

/* A handler's return address is the trampoline's start, so it is asked about at the byte before. */
static bool precedes_signal_return(const struct code_reader *reader, uint64_t elf_vaddr)
{
    const struct signal_frame *signal = reader->arch->signal_frame;
    const struct bytes code = binary_code(reader->binary, elf_vaddr + 1);
    return signal && code.size >= signal->code_size &&
           memcmp(code.data, signal->code, signal->code_size) == 0;
}

/* Up to version 14, clang's arm64 tables leave out epilogues. Followed there, they would skip a caller. */
static bool misses_epilogue(struct code_reader *reader, uint64_t elf_vaddr, const struct cfi_row *row)
{
    return row->return_address.kind == CFI_SAVED &&
           code_reader_behind(reader, elf_vaddr) == INSTRUCTION_UNLINK;
}

/* These move to a thread's own stack, unknown to Go's tables. What lies above them there is stale. */
static bool switches_go_stacks(const struct code_reader *reader, uint64_t elf_vaddr)
{
    static const char *const names[] = {"runtime.systemstack", "runtime.mcall",     "runtime.morestack",
                                        "runtime.asmcgocall",  "runtime.nanotime1", "runtime.walltime"};
    const struct symbol *symbol = binary_symbol_at(reader->binary, elf_vaddr);
    for (size_t i = 0; symbol && i < COUNT_OF(names); i++) {
        const char *rest = text_starts_with(symbol->name, names[i]) ? symbol->name + strlen(names[i]) : NULL;
        if (rest && (!*rest || text_equal(rest, ".abi0")))
            return true;
    }
    return false;
}

static struct unwind_rule rule_from_binary(struct code_reader *reader, uint64_t elf_vaddr)
{
    const struct arch *arch = reader->arch;
    if (precedes_signal_return(reader, elf_vaddr))
        return signal_rule(arch);

    struct unwind_rule rule = {.origin = RULE_FROM_CFI};
    if (!cfi_find(reader->cfi, elf_vaddr, arch->register_count, &rule.row)) {
        const struct symbol *symbol = binary_symbol_at(reader->binary, elf_vaddr);
        return symbol && (symbol->is_plt || symbol->elf_vaddr == elf_vaddr) ? entry_rule(arch)
                                                                            : frame_pointer_rule(arch);
    }
    if (rule.row.is_from_debug_frame && switches_go_stacks(reader, elf_vaddr))
        rule.row.return_address = (struct cfi_value){.kind = CFI_UNDEFINED};
    if (misses_epilogue(reader, elf_vaddr, &rule.row)) {
        rule = entry_rule(arch);
        rule.loses_stack = true;
    }
    return rule;
}

static struct unwind_rule compile_rule(struct unwind_rules *rules, const struct arch *arch,
                                       struct code_map *code, struct code_address address)
{
    vector_extend(&rules->readers, (size_t)address.module + 1);
    struct code_reader **reader = &rules->readers.items[address.module];
    if (!*reader)
        *reader = code_reader_new(code_binary(code, address.module));
    uint64_t elf_vaddr;
    if (*reader && (*reader)->arch == arch &&
        binary_vaddr_of_offset((*reader)->binary, address.offset, &elf_vaddr))
        return rule_from_binary(*reader, elf_vaddr);
    return frame_pointer_rule(arch);
}

const struct unwind_rule *unwind_rule_at(struct unwind_rules *rules, const struct arch *arch,
                                         struct code_map *code, struct code_address address)
{
    const struct known_address wanted = {address.offset, address.module, arch->machine, NO_ID};
    const uint32_t id = table_intern(&rules->addresses, &wanted, KEY_THROUGH(struct known_address, machine));
    struct known_address *known = &rules->addresses.items[id];
    if (known->rule == NO_ID) {
        const struct unwind_rule rule = compile_rule(rules, arch, code, address);
        known->rule = table_intern(&rules->distinct, &rule, sizeof rule);
    }
    return &rules->distinct.items[known->rule];
}
