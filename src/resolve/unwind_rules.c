#include "resolve/unwind_rules.h"

#include "base/table.h"

struct known_address {
    uint64_t offset;
    module_id module;
    uint32_t machine; /* the key ends here; a module with no binary may be run in either width */
    uint32_t rule;
};

struct unwind_rules {
    TABLE(struct known_address) addresses;
    TABLE(struct unwind_rule) distinct; /* few, so they stay in the processor's cache */
    VECTOR(struct cfi *) tables;        /* by module */
};

struct unwind_rules *unwind_rules_new(void)
{
    return memory_new(1, sizeof(struct unwind_rules));
}

void unwind_rules_free(struct unwind_rules *rules)
{
    if (!rules)
        return;
    vector_each (table, &rules->tables)
        cfi_free(*table);
    vector_free(&rules->tables);
    table_free(&rules->addresses);
    table_free(&rules->distinct);
    free(rules);
}

const struct arch *arch_of_binary(struct binary *binary)
{
    if (!binary)
        return NULL;
    const struct binary_identity identity = binary_identify(binary);
    return arch_by_machine(identity.machine, identity.is_64_bit ? 8 : 4);
}

static struct cfi_value in_register(uint8_t base, int offset)
{
    return (struct cfi_value){.kind = CFI_REGISTER, .base = base, .offset = offset};
}

static struct cfi_value saved_at(uint8_t target, int offset)
{
    return (struct cfi_value){.kind = CFI_SAVED, .target = target, .offset = offset};
}

static void describe_entry(const struct arch *arch, struct cfi_row *row)
{
    row->cfa = in_register(arch->stack_pointer, arch_entry_cfa(arch));
    row->return_address = arch->link_register == NO_REGISTER ? saved_at(0, -arch->word_size)
                                                             : in_register(arch->link_register, 0);
}

static void describe_frame_record(const struct arch *arch, struct cfi_row *row)
{
    const struct frame_record *record = &arch->record;
    row->cfa = in_register(arch->frame_pointer, record->caller_stack_at);
    row->return_address = saved_at(0, record->return_address_at - record->caller_stack_at);
    row->moved[row->moved_count++] =
        saved_at(arch->frame_pointer, record->frame_pointer_at - record->caller_stack_at);
}

static void describe_signal_frame(const struct arch *arch, struct cfi_row *row)
{
    const struct signal_frame *signal = arch->signal_frame;
    row->is_signal_frame = true;
    row->cfa = in_register(arch->stack_pointer, 0);
    row->return_address = saved_at(0, signal->registers_at + signal->pc_slot * arch->word_size);
    for (uint8_t number = 0; number < arch->register_count; number++)
        row->moved[row->moved_count++] =
            saved_at(number, signal->registers_at + signal->slots[number] * arch->word_size);
}

/* A handler's return address is the trampoline's start, so it is asked about at the byte before. */
static bool precedes_signal_return(const struct arch *arch, struct binary *binary, uint64_t elf_vaddr)
{
    const struct signal_frame *signal = arch->signal_frame;
    const struct bytes code = binary_code(binary, elf_vaddr + 1);
    return signal && code.size >= signal->code_size &&
           memcmp(code.data, signal->code, signal->code_size) == 0;
}

static enum rule_origin describe_code(struct cfi *cfi, const struct arch *arch, struct binary *binary,
                                      uint64_t elf_vaddr, struct cfi_row *row)
{
    if (precedes_signal_return(arch, binary, elf_vaddr)) {
        describe_signal_frame(arch, row);
        return RULE_FROM_CODE;
    }
    if (cfi_find(cfi, elf_vaddr, arch->register_count, row))
        return RULE_FROM_CFI;
    const struct symbol *symbol = binary_symbol_at(binary, elf_vaddr);
    if (symbol && (symbol->is_plt || symbol->elf_vaddr == elf_vaddr)) {
        describe_entry(arch, row);
        return RULE_FROM_CODE;
    }
    return RULE_NONE;
}

static uint32_t compile_rule(struct unwind_rules *rules, const struct arch *arch, struct code_map *code,
                             struct code_address address)
{
    struct unwind_rule rule = {.origin = RULE_NONE};
    struct binary *binary = code_binary(code, address.module);
    uint64_t elf_vaddr;
    if (arch_of_binary(binary) == arch && binary_vaddr_of_offset(binary, address.offset, &elf_vaddr)) {
        vector_extend(&rules->tables, (size_t)address.module + 1);
        struct cfi **cfi = &rules->tables.items[address.module];
        if (!*cfi)
            *cfi = cfi_new(binary);
        rule.origin = describe_code(*cfi, arch, binary, elf_vaddr, &rule.row);
    }
    if (rule.origin == RULE_NONE && arch->frame_pointer != NO_REGISTER) {
        rule.origin = RULE_FRAME_POINTER;
        describe_frame_record(arch, &rule.row);
    }
    return table_intern(&rules->distinct, &rule, sizeof rule);
}

const struct unwind_rule *unwind_rule_at(struct unwind_rules *rules, const struct arch *arch,
                                         struct code_map *code, struct code_address address)
{
    const struct known_address wanted = {address.offset, address.module, arch->machine, NO_ID};
    const uint32_t id = table_intern(&rules->addresses, &wanted, KEY_THROUGH(struct known_address, machine));
    struct known_address *known = &rules->addresses.items[id];
    if (known->rule == NO_ID)
        known->rule = compile_rule(rules, arch, code, address);
    return &rules->distinct.items[known->rule];
}
