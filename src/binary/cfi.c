#include "binary/cfi.h"

#include <dwarf.h>

#include "binary/dwarf_open.h"

struct cfi {
    struct binary *binary;
    bool tried_eh_frame, tried_debug_frame;
    Elf *image, *debug_file;
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame, *debug_frame;
};

struct cfi *cfi_new(struct binary *binary)
{
    struct cfi *cfi = memory_new(1, sizeof *cfi);
    cfi->binary = binary;
    return cfi;
}

void cfi_free(struct cfi *cfi)
{
    if (!cfi)
        return;
    dwarf_cfi_end(cfi->eh_frame);
    dwarf_end(cfi->dwarf);
    elf_end(cfi->image);
    elf_end(cfi->debug_file);
    free(cfi);
}

static Dwarf_CFI *eh_frame(struct cfi *cfi)
{
    if (!cfi->tried_eh_frame) {
        cfi->tried_eh_frame = true;
        cfi->image = binary_open_image(cfi->binary);
        cfi->eh_frame = cfi->image ? dwarf_getcfi_elf(cfi->image) : NULL;
    }
    return cfi->eh_frame;
}

static Dwarf_CFI *debug_frame(struct cfi *cfi)
{
    if (!cfi->tried_debug_frame) {
        cfi->tried_debug_frame = true;
        cfi->debug_file = binary_open_debug_file(cfi->binary);
        if (!cfi->debug_file) /* a file may keep .debug_frame and no other DWARF */
            cfi->debug_file = binary_open_image(cfi->binary);
        cfi->dwarf = dwarf_open(cfi->debug_file, DWARF_FOR_FRAMES);
        cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
    }
    return cfi->debug_frame;
}

static struct cfi_value offset_value(enum cfi_kind kind, uint64_t base, int64_t offset)
{
    if (base >= CFI_MAX_REGISTERS || offset < INT32_MIN || offset > INT32_MAX)
        return (struct cfi_value){.kind = CFI_UNDEFINED};
    return (struct cfi_value){.kind = kind, .base = (uint8_t)base, .offset = (int32_t)offset};
}

static struct cfi_value expression_value(enum cfi_kind kind, const Dwarf_Op *operations, size_t count)
{
    if (count > UINT8_MAX)
        return (struct cfi_value){.kind = CFI_UNDEFINED};
    return (struct cfi_value){.kind = kind, .operations = operations, .operation_count = (uint8_t)count};
}

static struct cfi_value read_cfa(Dwarf_Frame *frame)
{
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
        return (struct cfi_value){.kind = CFI_UNDEFINED};
    if (count == 1 && operations->atom == DW_OP_bregx)
        return offset_value(CFI_REGISTER, operations->number, (int64_t)operations->number2);
    return expression_value(CFI_EXPRESSION, operations, count);
}

static struct cfi_value read_register(Dwarf_Frame *frame, int number)
{
    Dwarf_Op simple[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, number, simple, &operations, &count) != 0 || (count == 0 && operations))
        return (struct cfi_value){.kind = CFI_UNDEFINED};
    if (count == 0)
        return offset_value(CFI_REGISTER, (uint64_t)number, 0);

    const bool is_value = operations[count - 1].atom == DW_OP_stack_value;
    count -= is_value;
    if (operations != simple)
        return expression_value(is_value ? CFI_EXPRESSION : CFI_SAVED_AT_EXPRESSION, operations, count);
    if (simple[0].atom == DW_OP_regx)
        return offset_value(CFI_REGISTER, simple[0].number, 0);
    return offset_value(is_value ? CFI_CFA : CFI_SAVED, 0, count > 1 ? (int64_t)simple[1].number : 0);
}

static bool read_row(Dwarf_CFI *table, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row)
{
    AUTO_FREE Dwarf_Frame *frame = NULL;
    if (!table || dwarf_cfi_addrframe(table, elf_vaddr, &frame) != 0)
        return false;
    bool is_signal_frame = false;
    const int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
    if (return_column < 0)
        return false;

    memset(row, 0, sizeof *row);
    row->cfa = read_cfa(frame);
    row->return_address = read_register(frame, return_column);
    row->is_signal_frame = is_signal_frame;
    for (unsigned number = 0; number < MIN(register_count, CFI_MAX_REGISTERS); number++) {
        /* "Undefined" says nothing: it is also libdw's word for an rbx that was never mentioned. */
        struct cfi_value value = read_register(frame, (int)number);
        if (value.kind == CFI_UNDEFINED || (value.kind == CFI_REGISTER && value.base == number))
            continue;
        value.target = (uint8_t)number;
        row->moved[row->moved_count++] = value;
    }
    return true;
}

bool cfi_find(struct cfi *cfi, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row)
{
    if (read_row(eh_frame(cfi), elf_vaddr, register_count, row))
        return true;
    if (!read_row(debug_frame(cfi), elf_vaddr, register_count, row))
        return false;
    row->is_from_debug_frame = true;
    return true;
}

const struct cfi_value *cfi_row_moved(const struct cfi_row *row, unsigned target)
{
    for (size_t i = 0; i < row->moved_count; i++)
        if (row->moved[i].target == target)
            return &row->moved[i];
    return NULL;
}
