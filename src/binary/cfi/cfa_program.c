#include "binary/cfi/cfa_program.h"

#include <dwarf.h>

enum { CFA_AARCH64_NEGATE_RA_STATE_WITH_PC = 0x2c }; /* newer than Debian 12's dwarf.h */

enum {
    RETURN_SLOT = CFI_MAX_REGISTERS,
    MAX_REMEMBERED_STATES = 32, /* compilers nest one or two */
    SHORT_OPCODE = 0xc0,        /* three instructions keep an operand in the other six bits */
};

struct state {
    /* An expression only hides these two: hand-written code goes back to them by naming the register. */
    uint64_t cfa_register, cfa_offset;
    struct cfi_value cfa_expression;
    struct cfi_value registers[RETURN_SLOT + 1];
    uint64_t has_rule; /* a bit for each; the others are as the caller left them */
};

struct machine {
    const struct cfi_section *section;
    const struct cfi_entry *entry;
    struct cursor code;
    uint64_t elf_vaddr; /* where `state` begins to hold */
    struct state state, initial;
    size_t depth;
    struct state remembered[MAX_REMEMBERED_STATES];
};

static const struct cfi_value undefined = {.kind = CFI_UNDEFINED};

static struct cfi_value offset_value(enum cfi_kind kind, uint64_t base, uint64_t offset)
{
    if (base >= CFI_MAX_REGISTERS || (int64_t)offset != (int32_t)offset)
        return undefined;
    return (struct cfi_value){.kind = kind, .base = (uint8_t)base, .offset = (int32_t)offset};
}

static struct cfi_value read_expression(struct cursor *code, enum cfi_kind kind, bool starts_from_cfa)
{
    const struct bytes bytes = cursor_bytes(code, cursor_uleb128(code));
    return (struct cfi_value){.kind = kind,
                              .expression = bytes.data,
                              .expression_size = (uint32_t)bytes.size,
                              .starts_from_cfa = starts_from_cfa,
                              .swap = code->swap};
}

static uint64_t read_factored(struct machine *machine, bool is_signed)
{
    return cursor_leb128(&machine->code, is_signed) * machine->entry->data_factor;
}

/* The bits of the slots that follow a register: none for those that we have no use for. */
static uint64_t slots_of(const struct machine *machine, uint64_t number)
{
    return (number < CFI_MAX_REGISTERS ? UINT64_C(1) << number : 0) |
           (uint64_t)(number == machine->entry->return_column) << RETURN_SLOT;
}

static void set_rule(struct machine *machine, uint64_t number, struct cfi_value value)
{
    const uint64_t slots = slots_of(machine, number);
    machine->state.has_rule |= slots;
    for (uint64_t left = slots; left; left &= left - 1)
        machine->state.registers[__builtin_ctzll(left)] = value;
}

static void restore_rule(struct machine *machine, uint64_t number)
{
    const uint64_t slots = slots_of(machine, number);
    if (machine->initial.has_rule & slots)
        set_rule(machine, number, machine->initial.registers[__builtin_ctzll(slots)]);
    else
        machine->state.has_rule &= ~slots;
}

static void remember_state(struct machine *machine)
{
    if (machine->depth == MAX_REMEMBERED_STATES)
        cursor_fail(&machine->code);
    else
        machine->remembered[machine->depth++] = machine->state;
}

static void restore_state(struct machine *machine)
{
    if (machine->depth == 0)
        cursor_fail(&machine->code);
    else
        machine->state = machine->remembered[--machine->depth];
}

static void advance(struct machine *machine, uint64_t steps)
{
    machine->elf_vaddr += steps * machine->entry->code_factor;
}

static void set_location(struct machine *machine)
{
    machine->elf_vaddr = cfi_read_address(machine->section, &machine->code, machine->entry->address_encoding,
                                          machine->entry->program_end - machine->code.left);
}

static void set_cfa_register(struct machine *machine)
{
    machine->state.cfa_register = cursor_uleb128(&machine->code);
    machine->state.cfa_expression = undefined;
}

// clang-format off
/* The rest of an instruction whose first operand is the register that it gives a rule. */
static struct cfi_value read_rule(struct machine *machine, uint8_t opcode, uint64_t number)
{
    struct cursor *code = &machine->code;
    switch (opcode) {
    case DW_CFA_undefined:          return undefined;
    case DW_CFA_same_value:         return offset_value(CFI_REGISTER, number, 0);
    case DW_CFA_register:           return offset_value(CFI_REGISTER, cursor_uleb128(code), 0);
    case DW_CFA_offset:
    case DW_CFA_offset_extended:    return offset_value(CFI_SAVED, 0, read_factored(machine, false));
    case DW_CFA_offset_extended_sf: return offset_value(CFI_SAVED, 0, read_factored(machine, true));
    case DW_CFA_GNU_negative_offset_extended:
                                    return offset_value(CFI_SAVED, 0, -read_factored(machine, false));
    case DW_CFA_val_offset:         return offset_value(CFI_CFA, 0, read_factored(machine, false));
    case DW_CFA_val_offset_sf:      return offset_value(CFI_CFA, 0, read_factored(machine, true));
    case DW_CFA_expression:         return read_expression(code, CFI_SAVED_AT_EXPRESSION, true);
    case DW_CFA_val_expression:     return read_expression(code, CFI_EXPRESSION, true);
    default:                        cursor_fail(code); return undefined;
    }
}

static void execute(struct machine *machine)
{
    struct cursor *code = &machine->code;
    struct state *state = &machine->state;
    const uint8_t byte = cursor_u8(code), opcode = byte & SHORT_OPCODE ? byte & SHORT_OPCODE : byte;
    const uint8_t operand = byte - opcode;
    switch (opcode) {
    case DW_CFA_advance_loc:        advance(machine, operand); return;
    case DW_CFA_advance_loc1:       advance(machine, cursor_u8(code)); return;
    case DW_CFA_advance_loc2:       advance(machine, cursor_u16(code)); return;
    case DW_CFA_advance_loc4:       advance(machine, cursor_u32(code)); return;
    case DW_CFA_set_loc:            set_location(machine); return;
    case DW_CFA_def_cfa_register:   set_cfa_register(machine); return;
    case DW_CFA_def_cfa:            set_cfa_register(machine); /* fall through */
    case DW_CFA_def_cfa_offset:     state->cfa_offset = cursor_uleb128(code); return;
    case DW_CFA_def_cfa_sf:         set_cfa_register(machine); /* fall through */
    case DW_CFA_def_cfa_offset_sf:  state->cfa_offset = read_factored(machine, true); return;
    case DW_CFA_def_cfa_expression: state->cfa_expression = read_expression(code, CFI_EXPRESSION, false);
                                    return;
    case DW_CFA_restore:            restore_rule(machine, operand); return;
    case DW_CFA_restore_extended:   restore_rule(machine, cursor_uleb128(code)); return;
    case DW_CFA_remember_state:     remember_state(machine); return;
    case DW_CFA_restore_state:      restore_state(machine); return;
    case DW_CFA_GNU_args_size:      cursor_uleb128(code); return;
    case CFA_AARCH64_NEGATE_RA_STATE_WITH_PC:
    case DW_CFA_AARCH64_negate_ra_state: /* signatures are always stripped */
    case DW_CFA_nop:                return;
    default:                        break;
    }
    // clang-format on
    const uint64_t number = opcode == DW_CFA_offset ? operand : cursor_uleb128(code);
    set_rule(machine, number, read_rule(machine, opcode, number));
}

static bool run_until(struct machine *machine, struct cursor code, uint64_t elf_vaddr)
{
    machine->code = code;
    while (machine->code.left && machine->elf_vaddr <= elf_vaddr)
        execute(machine);
    return !machine->code.failed;
}

static void make_row(const struct machine *machine, unsigned register_count, struct cfi_row *row)
{
    const struct state *state = &machine->state;
    memset(row, 0, sizeof *row);
    row->is_signal_frame = machine->entry->is_signal_frame;
    row->cfa = state->cfa_expression.kind == CFI_EXPRESSION
                   ? state->cfa_expression
                   : offset_value(CFI_REGISTER, state->cfa_register, state->cfa_offset);
    row->return_address = state->has_rule >> RETURN_SLOT & 1
                              ? state->registers[RETURN_SLOT]
                              : offset_value(CFI_REGISTER, machine->entry->return_column, 0);
    for (unsigned number = 0; number < MIN(register_count, CFI_MAX_REGISTERS); number++) {
        const struct cfi_value *value = &state->registers[number];
        if (!(state->has_rule >> number & 1) || value->kind == CFI_UNDEFINED ||
            (value->kind == CFI_REGISTER && value->base == number))
            continue;
        row->moved[row->moved_count] = *value;
        row->moved[row->moved_count++].target = (uint8_t)number;
    }
}

bool cfi_program_run(const struct cfi_section *section, const struct cfi_entry *entry, uint64_t elf_vaddr,
                     unsigned register_count, struct cfi_row *row)
{
    struct machine machine; /* clearing all of it would take longer than most programs */
    machine.section = section;
    machine.entry = entry;
    machine.elf_vaddr = entry->start;
    machine.depth = machine.initial.has_rule = 0;
    machine.state = (struct state){.cfa_register = CFI_MAX_REGISTERS};
    if (!run_until(&machine, entry->common_program, UINT64_MAX))
        return false;
    machine.initial = machine.state;
    if (!run_until(&machine, entry->program, elf_vaddr))
        return false;
    make_row(&machine, register_count, row);
    return true;
}
