#include "resolve/leaf_code.h"

#include "resolve/unwind_rules.h"

enum {
    MAX_PROLOGUE_INSTRUCTIONS = 32,
    MAX_FUNCTION_BYTES = 1 << 20, /* a larger function is not read, and so proves nothing */
    MAX_FUNCTION_PARTS = 4,
};

struct leaf_code *leaf_code_new(struct binary *binary)
{
    const struct arch *arch = arch_of_binary(binary);
    if (!arch || !arch->instructions)
        return NULL;
    struct leaf_code *code = memory_new(1, sizeof *code);
    *code = (struct leaf_code){.binary = binary, .arch = arch, .cfi = cfi_new(binary)};
    return code;
}

void leaf_code_free(struct leaf_code *code)
{
    if (!code)
        return;
    vector_each (survey, &code->surveys) {
        vector_free(&survey->calls);
        vector_free(&survey->exits);
    }
    table_free(&code->surveys);
    decoder_free(&code->decoder);
    cfi_free(code->cfi);
    free(code);
}

static bool decode_at(struct leaf_code *code, uint64_t elf_vaddr, struct instruction *instruction)
{
    return code->arch->instructions->decode(&code->decoder, binary_code(code->binary, elf_vaddr),
                                            instruction);
}

enum instruction_kind leaf_code_call_before(struct leaf_code *code, uint64_t return_vaddr, uint64_t *target)
{
    const struct instruction_set *set = code->arch->instructions;
    enum instruction_kind kind = INSTRUCTION_OTHER;
    for (unsigned size = set->shortest_call; size <= set->longest_call; size++) {
        struct instruction call;
        if (!decode_at(code, return_vaddr - size, &call) || call.size != size)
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

/* ---- One instruction's frame ---- */

/* The next instruction that branches or moves the frame pointer. */
static struct instruction look_ahead(struct leaf_code *code, uint64_t elf_vaddr)
{
    struct instruction next;
    for (int i = 0; i < MAX_PROLOGUE_INSTRUCTIONS && decode_at(code, elf_vaddr, &next); i++) {
        if (next.kind != INSTRUCTION_OTHER)
            return next;
        elf_vaddr += next.size;
    }
    return (struct instruction){0};
}

/* The last such instruction, where code can be read backwards. */
static enum instruction_kind look_back(struct leaf_code *code, uint64_t elf_vaddr)
{
    const unsigned size = code->arch->instructions->shortest_call;
    if (size != code->arch->instructions->longest_call)
        return INSTRUCTION_OTHER;
    struct instruction last;
    for (int i = 0; i < MAX_PROLOGUE_INSTRUCTIONS && decode_at(code, elf_vaddr -= size, &last); i++)
        if (last.kind != INSTRUCTION_OTHER)
            return last.kind;
    return INSTRUCTION_OTHER;
}

static enum frame_state untouched_state(const struct arch *arch)
{
    return arch->link_register == NO_REGISTER ? FRAME_UNLINKED : FRAME_BARE;
}

/* For a row whose CFA is found from the stack pointer, as on arm64 and in Go it is even in a linked frame. */
static enum frame_state state_from_row(struct leaf_code *code, uint64_t elf_vaddr, const struct cfi_row *row)
{
    const struct arch *arch = code->arch;
    const struct cfi_value *saved = cfi_row_moved(row, arch->frame_pointer);
    const int64_t slot = saved ? (int64_t)row->cfa.offset + saved->offset : -1;
    const bool has_grown = row->cfa.offset != arch_entry_cfa(arch);
    if (saved && saved->kind != CFI_SAVED)
        return FRAME_CLOBBERED;

    if (has_grown) {
        const struct instruction next = look_ahead(code, elf_vaddr);
        if (next.kind == INSTRUCTION_LINK && (!saved || next.distance == slot))
            return untouched_state(arch);
    }
    if (slot >= 0) /* else it was never saved, or has been popped */
        return arch->link_register == NO_REGISTER ? FRAME_CLOBBERED : FRAME_LINKED;
    const struct cfi_value *return_address = &row->return_address;
    if (return_address->kind == CFI_REGISTER && return_address->base == arch->link_register)
        return FRAME_BARE;
    return has_grown ? FRAME_UNDESCRIBED : FRAME_UNLINKED;
}

static enum frame_state local_state(struct leaf_code *code, uint64_t elf_vaddr)
{
    const struct arch *arch = code->arch;
    struct cfi_row row;
    const bool has_row = cfi_find(code->cfi, elf_vaddr, arch->register_count, &row);
    if (!has_row || row.cfa.kind == CFI_EXPRESSION) {
        const struct symbol *symbol = binary_symbol_at(code->binary, elf_vaddr);
        return symbol && symbol->is_plt ? untouched_state(arch) : FRAME_LINKED;
    }
    if (row.is_signal_frame || row.return_address.kind == CFI_UNDEFINED)
        return FRAME_LINKED;

    /* The code outranks the table: clang may describe a prologue only at its end, and an epilogue not at all.
     */
    const enum instruction_kind last = look_back(code, elf_vaddr);
    if (last == INSTRUCTION_UNLINK)
        return FRAME_BARE;
    if (last == INSTRUCTION_LINK || row.cfa.kind != CFI_REGISTER || row.cfa.base != arch->stack_pointer)
        return FRAME_LINKED;
    return state_from_row(code, elf_vaddr, &row);
}

enum frame_state leaf_code_frame_state(struct leaf_code *code, uint64_t elf_vaddr)
{
    const enum frame_state state = local_state(code, elf_vaddr);
    if (state != FRAME_UNDESCRIBED)
        return state;
    const struct survey *survey = leaf_code_survey(code, elf_vaddr);
    return survey && survey->links_frame ? FRAME_LINKED : FRAME_UNLINKED;
}

/* ---- Whole functions ---- */

/* A function, then those of its cold parts that have been seen. */
struct parts {
    const struct symbol *items[MAX_FUNCTION_PARTS];
    size_t count;
};

static bool stays_within(struct leaf_code *code, struct parts *parts, uint64_t target)
{
    for (size_t i = 0; i < parts->count; i++)
        if (target - parts->items[i]->elf_vaddr < parts->items[i]->size)
            return true;
    const struct symbol *part = binary_symbol_at(code->binary, target);
    if (!part || parts->count == MAX_FUNCTION_PARTS || !symbol_is_cold_part_of(part, parts->items[0]))
        return false;
    parts->items[parts->count++] = part;
    return true;
}

/* Inside a frame an indirect jump is a switch. Without one it may be a tail call. */
static bool is_inside_frame(struct leaf_code *code, uint64_t elf_vaddr)
{
    struct cfi_row row;
    const enum frame_state state = local_state(code, elf_vaddr);
    return (state == FRAME_LINKED || state == FRAME_UNDESCRIBED) && cfi_find(code->cfi, elf_vaddr, 0, &row);
}

static void survey_part(struct leaf_code *code, struct parts *parts, const struct symbol *part,
                        struct survey *survey)
{
    struct instruction instruction;
    for (uint64_t done = 0; done < part->size; done += instruction.size) {
        const uint64_t at = part->elf_vaddr + done;
        if (part->size > MAX_FUNCTION_BYTES || !decode_at(code, at, &instruction)) {
            survey->may_leave_by_jump = true;
            return;
        }
        const struct branch branch = {at + (uint64_t)instruction.distance, at + instruction.size - 1};
        if (instruction.kind == INSTRUCTION_CALL)
            vector_push(&survey->calls, branch);
        if (instruction.kind == INSTRUCTION_JUMP && !stays_within(code, parts, branch.target))
            vector_push(&survey->exits, branch);
        survey->links_frame |= instruction.kind == INSTRUCTION_LINK;
        survey->calls_indirectly |= instruction.kind == INSTRUCTION_INDIRECT_CALL;
        survey->may_leave_by_jump |=
            instruction.kind == INSTRUCTION_INDIRECT_JUMP && !is_inside_frame(code, at);
    }
}

const struct survey *leaf_code_survey(struct leaf_code *code, uint64_t elf_vaddr)
{
    const struct symbol *function = binary_symbol_at(code->binary, elf_vaddr);
    if (!function)
        return NULL;
    const size_t known = code->surveys.count;
    const uint32_t id = table_intern(&code->surveys, &(struct survey){function->elf_vaddr}, sizeof(uint64_t));
    struct survey *survey = &code->surveys.items[id];
    if (id < known)
        return survey;

    struct parts parts = {{function}, 1};
    for (size_t i = 0; i < parts.count; i++)
        survey_part(code, &parts, parts.items[i], survey);
    survey->may_leave_by_jump |= survey->exits.count > 0;
    vector_sort(&survey->calls, compare_leading_u64);
    return survey;
}

unsigned survey_calls_to(const struct survey *survey, uint64_t target, uint64_t *last_byte)
{
    const size_t end = vector_rank(&survey->calls, target);
    unsigned count = 0;
    for (; count < MIN(end, 2) && survey->calls.items[end - 1 - count].target == target; count++)
        *last_byte = survey->calls.items[end - 1].last_byte;
    return count;
}
