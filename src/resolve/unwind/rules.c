#include "resolve/unwind/rules.h"

#include <elf.h>

#include "arch/x86_frame.h"
#include "base/table.h"
#include "base/text.h"
#include "resolve/leaf/function_code.h"
#include "resolve/machine/modules.h"

struct known_rule {
    uint32_t rule;
    uint32_t machine; /* 0 at first; a module with no binary may be run in either width */
};

struct module_code {
    const struct binary *binary; /* the key; many modules may share one */
    struct code_reader *reader;
    struct leaf_code *frames; /* opened at first use */
};

struct distinct_rule {
    XXH128_hash_t digest; /* the key */
    struct unwind_rule *rule;
};

struct unwind_rules {
    VECTOR(struct known_rule) known;      /* by location plus one */
    TABLE(struct distinct_rule) distinct; /* few, so they stay in the processor's cache */
    TABLE(struct module_code) modules;
};

struct unwind_rules *unwind_rules_new(void)
{
    return memory_new(1, sizeof(struct unwind_rules));
}

void unwind_rules_free(struct unwind_rules *rules)
{
    if (!rules)
        return;
    vector_each (module, &rules->modules) {
        code_reader_free(module->reader);
        leaf_code_free(module->frames);
    }
    table_free(&rules->modules);
    vector_free(&rules->known);
    vector_each (distinct, &rules->distinct)
        free(distinct->rule);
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

struct unwind_rule unwind_entry_rule(const struct arch *arch)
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

static bool ends_no_call(struct code_reader *reader, uint64_t elf_vaddr, bool is_described)
{
    struct code_range next;
    uint64_t target;
    const bool precedes_function =
        cfi_function_at(reader->cfi, elf_vaddr + 1, &next) && next.start == elf_vaddr + 1;
    if (!reader->arch->instructions)
        return precedes_function && !is_described;
    return (precedes_function || !is_described) && binary_code(reader->binary, elf_vaddr).size &&
           code_reader_call_before(reader, elf_vaddr + 1, &target) == INSTRUCTION_OTHER;
}

static struct unwind_rule rule_without_table(struct module_code *module, uint64_t elf_vaddr)
{
    struct code_reader *reader = module->reader;
    const struct symbol *symbol = binary_symbol_at(reader->binary, elf_vaddr);
    if (symbol && (symbol->is_plt || symbol->elf_vaddr == elf_vaddr))
        return unwind_entry_rule(reader->arch);
    struct unwind_rule rule = frame_pointer_rule(reader->arch);
    module->frames = module->frames ? module->frames : leaf_code_new(reader->binary);
    if (module->frames && binary_code(reader->binary, elf_vaddr).size &&
        !leaf_code_links_frame(module->frames, elf_vaddr))
        rule.origin = RULE_FRAMELESS;
    return rule;
}

static struct unwind_rule rule_from_binary(struct module_code *module, uint64_t elf_vaddr)
{
    struct code_reader *reader = module->reader;
    const struct arch *arch = reader->arch;
    if (precedes_signal_return(reader, elf_vaddr))
        return signal_rule(arch);

    struct unwind_rule rule = {.origin = RULE_FROM_CFI};
    const bool is_described = cfi_find(reader->cfi, elf_vaddr, arch->register_count, &rule.row);
    if (!is_described) {
        rule = rule_without_table(module, elf_vaddr);
    } else if (misses_epilogue(reader, elf_vaddr, &rule.row)) {
        rule = unwind_entry_rule(arch);
        rule.loses_stack = true;
    } else if (rule.row.is_from_debug_frame && switches_go_stacks(reader, elf_vaddr)) {
        rule.row.return_address = (struct cfi_value){.kind = CFI_UNDEFINED};
    }
    rule.ends_no_call = !rule.row.is_signal_frame && ends_no_call(reader, elf_vaddr, is_described);
    return rule;
}

/* NULL unless the address is in a binary that can be read. Valid until the next call. */
static struct module_code *find_code(struct unwind_rules *rules, struct code_map *code,
                                     struct code_address address, uint64_t *elf_vaddr)
{
    struct binary *binary = modules_binary(code->modules, address.module);
    const uint32_t id = table_intern(&rules->modules, &(struct module_code){binary}, sizeof(struct binary *));
    struct module_code *module = &rules->modules.items[id];
    if (!module->reader)
        module->reader = code_reader_new(binary);
    return module->reader && binary_vaddr_of_offset(module->reader->binary, address.offset, elf_vaddr)
               ? module
               : NULL;
}

/*
 * On x86-64, CPython 3.12 and 3.13 call each function through "sub $8,%rsp; call *%rcx; add $8,%rsp; ret",
 * perhaps after an endbr64. Elsewhere and later those instructions link a frame.
 */
static struct unwind_rule rule_of_generated_code(const struct arch *arch, struct code_map *code,
                                                 struct code_address address)
{
    enum { TRAMPOLINE_BYTES = 11, ENDBR_BYTES = 4 };
    const struct perf_map_line line = code_perf_map_line(code, address);
    if (arch->machine != EM_X86_64 || !perf_map_line_is_python(line) ||
        (line.size != TRAMPOLINE_BYTES && line.size != ENDBR_BYTES + TRAMPOLINE_BYTES))
        return frame_pointer_rule(arch);
    struct unwind_rule rule = unwind_entry_rule(arch);
    const uint64_t bytes_left = line.start + line.size - address.offset;
    if (bytes_left > 1 && bytes_left < TRAMPOLINE_BYTES)
        rule.row.cfa.offset += arch->word_size;
    return rule;
}

static struct unwind_rule compile_rule(struct unwind_rules *rules, const struct arch *arch,
                                       struct code_map *code, struct code_address address)
{
    uint64_t elf_vaddr;
    struct module_code *module = find_code(rules, code, address, &elf_vaddr);
    if (module && module->reader->arch == arch)
        return rule_from_binary(module, elf_vaddr);
    const struct jitdump *dump = modules_source(code->modules, address.module)->jitdump;
    struct unwind_rule rule = {.origin = RULE_FROM_CFI};
    return dump && jitdump_unwind_row(dump, address.offset, arch->word_size, arch->register_count, &rule.row)
               ? rule
               : rule_of_generated_code(arch, code, address);
}

static bool is_stub_of(const struct symbol *stub, const struct symbol *function)
{
    const size_t length = strcspn(function->name, "@");
    return stub && stub->is_plt && strncmp(stub->name, function->name, length) == 0 &&
           stub->name[length] == '@';
}

bool unwind_rules_prove_call(struct unwind_rules *rules, struct code_map *code, struct code_address site,
                             struct code_address callee)
{
    uint64_t elf_vaddr, target;
    const struct module_code *module = find_code(rules, code, callee, &elf_vaddr);
    const struct symbol *function = module ? binary_symbol_at(module->reader->binary, elf_vaddr) : NULL;
    module = function ? find_code(rules, code, site, &elf_vaddr) : NULL;
    if (!module || !module->reader->arch->instructions ||
        code_reader_call_before(module->reader, elf_vaddr + 1, &target) != INSTRUCTION_CALL)
        return false;
    return (site.module == callee.module && target == function->elf_vaddr) ||
           is_stub_of(binary_symbol_at(module->reader->binary, target), function);
}

static bool find_frame_depth(struct code_reader *reader, uint64_t elf_vaddr, uint64_t *depth)
{
    enum { LONGEST_FUNCTION_BYTES = 1 << 16 };
    struct code_range function;
    if (reader->arch->machine != EM_X86_64 || !cfi_function_at(reader->cfi, elf_vaddr, &function))
        return false;
    const struct bytes code = binary_code(reader->binary, function.start);
    const uint64_t size = function.end - function.start;
    return size <= MIN(code.size, LONGEST_FUNCTION_BYTES) &&
           x86_frame_depth((struct bytes){code.data, size}, elf_vaddr - function.start, depth);
}

void unwind_rules_recover_frame_pointer(struct unwind_rules *rules, struct code_map *code,
                                        struct code_address address, struct unwind_frame *frame)
{
    const struct arch *arch = frame->arch;
    uint64_t elf_vaddr, stack_pointer, depth, return_address, target;
    const struct module_code *module = find_code(rules, code, address, &elf_vaddr);
    if (!module || module->reader->arch != arch || !find_frame_depth(module->reader, elf_vaddr, &depth) ||
        !frame_register(frame, arch->stack_pointer, &stack_pointer) ||
        !frame_load(frame, stack_pointer + depth + arch->word_size, &return_address))
        return;
    module = find_code(rules, code, code_find(code, return_address - 1), &elf_vaddr);
    if (!module || module->reader->arch != arch ||
        code_reader_call_before(module->reader, elf_vaddr + 1, &target) == INSTRUCTION_OTHER)
        return;
    frame->registers.values[arch->frame_pointer] = stack_pointer + depth;
    frame->registers.known |= 1U << arch->frame_pointer;
}

const struct unwind_rule *unwind_rule_at(struct unwind_rules *rules, const struct arch *arch,
                                         struct code_map *code, struct code_address address,
                                         location_id location)
{
    const uint32_t index = location + 1;
    vector_extend(&rules->known, (size_t)index + 1);
    struct known_rule *known = &rules->known.items[index];
    if (known->machine != arch->machine) {
        known->machine = arch->machine;
        const struct unwind_rule rule = compile_rule(rules, arch, code, address);
        const struct distinct_rule key = {XXH3_128bits(&rule, sizeof rule)};
        known->rule = table_intern(&rules->distinct, &key, sizeof key.digest);
        struct unwind_rule **kept = &rules->distinct.items[known->rule].rule;
        *kept = *kept ? *kept : memcpy(memory_new(1, sizeof rule), &rule, sizeof rule);
    }
    return rules->distinct.items[known->rule].rule;
}
