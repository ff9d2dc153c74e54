#include "resolve/leaf/function_code.h"

enum {
    MAX_FUNCTION_BYTES = 1 << 20, /* a larger function is not read, and so proves nothing */
    MAX_FUNCTION_PARTS = 4,
    PROLOGUE_BYTES = 64,
};

struct leaf_code *leaf_code_new(struct binary *binary)
{
    const struct arch *arch = arch_of_binary(binary);
    if (!arch || !arch->instructions)
        return NULL;
    struct leaf_code *code = memory_new(1, sizeof *code);
    code->reader = code_reader_new(binary);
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
    code_reader_free(code->reader);
    free(code);
}

/* ---- One instruction's frame ---- */

static enum frame_state untouched_state(const struct arch *arch)
{
    return arch->link_register == NO_REGISTER ? FRAME_UNLINKED : FRAME_BARE;
}

/* For a row whose CFA is found from the stack pointer, as on arm64 and in Go it is even in a linked frame. */
static enum frame_state state_from_row(struct leaf_code *code, uint64_t elf_vaddr, const struct cfi_row *row)
{
    const struct arch *arch = code->reader->arch;
    const struct cfi_value *saved = cfi_row_moved(row, arch->frame_pointer);
    const int64_t slot = saved ? (int64_t)row->cfa.offset + saved->offset : -1;
    const bool has_grown = row->cfa.offset != arch_entry_cfa(arch);
    if (saved && saved->kind != CFI_SAVED)
        return FRAME_CLOBBERED;

    if (has_grown) {
        const struct instruction next = code_reader_ahead(code->reader, elf_vaddr);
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
    const struct arch *arch = code->reader->arch;
    struct cfi_row row;
    const bool has_row = cfi_find(code->reader->cfi, elf_vaddr, arch->register_count, &row);
    if (!has_row || row.cfa.kind == CFI_EXPRESSION) {
        const struct symbol *symbol = binary_symbol_at(code->reader->binary, elf_vaddr);
        if (symbol && symbol->is_plt)
            return untouched_state(arch);
        if (has_row || !binary_code(code->reader->binary, elf_vaddr).size)
            return FRAME_LINKED;
        return symbol ? FRAME_UNDESCRIBED : FRAME_CLOBBERED;
    }
    if (row.is_signal_frame || row.return_address.kind == CFI_UNDEFINED)
        return FRAME_LINKED;

    /* The code outranks the table: clang may describe a prologue only at its end, and an epilogue not at all.
     */
    const enum instruction_kind last = code_reader_behind(code->reader, elf_vaddr);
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
    return leaf_code_links_frame(code, elf_vaddr) ? FRAME_LINKED : FRAME_UNLINKED;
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
    const struct symbol *part = binary_symbol_at(code->reader->binary, target);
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
    return (state == FRAME_LINKED || state == FRAME_UNDESCRIBED) &&
           cfi_find(code->reader->cfi, elf_vaddr, 0, &row);
}

static void survey_part(struct leaf_code *code, struct parts *parts, const struct symbol *part,
                        struct survey *survey)
{
    const struct bytes bytes = binary_code(code->reader->binary, part->elf_vaddr);
    struct instruction instruction;
    for (uint64_t done = 0; done < part->size; done += instruction.size) {
        const uint64_t at = part->elf_vaddr + done;
        if (part->size > MAX_FUNCTION_BYTES || done >= bytes.size ||
            !code->reader->arch->instructions->decode((struct bytes){bytes.data + done, bytes.size - done},
                                                      &instruction)) {
            survey->may_leave_by_jump = true;
            return;
        }
        if (instruction.kind == INSTRUCTION_OTHER)
            continue;
        const struct branch branch = {at + (uint64_t)instruction.distance, at + instruction.size - 1};
        if (instruction.kind == INSTRUCTION_CALL)
            vector_push(&survey->calls, branch);
        const bool jumps =
            instruction.kind == INSTRUCTION_JUMP || instruction.kind == INSTRUCTION_CONDITIONAL;
        if (jumps && !stays_within(code, parts, branch.target))
            vector_push(&survey->exits, branch);
        survey->links_frame |= instruction.kind == INSTRUCTION_LINK && part == parts->items[0];
        survey->calls_indirectly |= instruction.kind == INSTRUCTION_INDIRECT_CALL;
        survey->may_leave_by_jump |=
            instruction.kind == INSTRUCTION_INDIRECT_JUMP && !is_inside_frame(code, at);
    }
}

const struct survey *leaf_code_survey(struct leaf_code *code, uint64_t elf_vaddr)
{
    /* Most are asked for by their start, as the target of a call. */
    const uint32_t started = table_find(&code->surveys, &elf_vaddr, sizeof elf_vaddr);
    if (started != NO_ID)
        return &code->surveys.items[started];
    const struct symbol *function = binary_symbol_at(code->reader->binary, elf_vaddr);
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
    return survey;
}

bool leaf_code_links_frame(struct leaf_code *code, uint64_t elf_vaddr)
{
    /* Nearly all that do so do it at once, and the rest of those need not be read. */
    const struct symbol *function = binary_symbol_at(code->reader->binary, elf_vaddr);
    if (!function || function->size > MAX_FUNCTION_BYTES)
        return false;
    const struct bytes bytes = binary_code(code->reader->binary, function->elf_vaddr);
    struct instruction next;
    for (size_t done = 0; done < MIN(MIN(function->size, bytes.size), PROLOGUE_BYTES) &&
                          code->reader->arch->instructions->decode(
                              (struct bytes){bytes.data + done, bytes.size - done}, &next);
         done += next.size)
        if (next.kind == INSTRUCTION_LINK)
            return true;
    return leaf_code_survey(code, elf_vaddr)->links_frame;
}

unsigned survey_calls_to(const struct survey *survey, uint64_t target, uint64_t *last_byte)
{
    unsigned count = 0;
    vector_each (call, &survey->calls) {
        count += call->target == target;
        *last_byte = call->target == target ? call->last_byte : *last_byte;
    }
    return count;
}
