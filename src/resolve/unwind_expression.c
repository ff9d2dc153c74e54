/* The stack machine of DWARF expressions, which describe PLT stubs, realigned stacks and signal frames. */
#include <dwarf.h>

#include "resolve/unwind_frame.h"

/* Expressions can loop. Real ones take a few dozen steps at most. */
enum { MAX_DEPTH = 32, MAX_STEPS = 256 };

struct machine {
    struct unwind_frame *frame;
    uint64_t stack[MAX_DEPTH];
    size_t depth;
    bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
    if (machine->depth == MAX_DEPTH)
        machine->failed = true;
    else
        machine->stack[machine->depth++] = frame_wrap(machine->frame, value);
}

static uint64_t peek(struct machine *machine, uint64_t below_top)
{
    machine->failed |= below_top >= machine->depth;
    return machine->failed ? 0 : machine->stack[machine->depth - 1 - below_top];
}

static uint64_t pop(struct machine *machine)
{
    const uint64_t value = peek(machine, 0);
    machine->depth -= !machine->failed;
    return value;
}

static int64_t as_signed(const struct machine *machine, uint64_t value)
{
    return machine->frame->arch->word_size == 8 ? (int64_t)value : (int32_t)value;
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    uint64_t value = 0;
    machine->failed |= !frame_register(machine->frame, number, &value);
    push(machine, value + offset);
}

static void dereference(struct machine *machine)
{
    uint64_t value = pop(machine);
    machine->failed = machine->failed || !frame_load(machine->frame, value, &value);
    push(machine, value);
}

/* Moves the top entry below the next `count`. */
static void sink(struct machine *machine, size_t count)
{
    const uint64_t top = peek(machine, 0);
    peek(machine, count);
    if (machine->failed)
        return;
    uint64_t *lowest = &machine->stack[machine->depth - 1 - count];
    memmove(lowest + 1, lowest, count * sizeof *lowest);
    *lowest = top;
}

// clang-format off
static uint64_t combine(struct machine *machine, unsigned atom)
{
    const uint64_t b = pop(machine), a = pop(machine);
    const int64_t signed_a = as_signed(machine, a), signed_b = as_signed(machine, b);
    switch (atom) {
    case DW_OP_plus:  return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul:   return a * b;
    case DW_OP_and:   return a & b;
    case DW_OP_or:    return a | b;
    case DW_OP_xor:   return a ^ b;
    case DW_OP_shl:   return b < 64 ? a << b : 0;
    case DW_OP_shr:   return b < 64 ? a >> b : 0;
    case DW_OP_shra:  return (uint64_t)(signed_a >> MIN(b, 63));
    case DW_OP_eq:    return a == b;
    case DW_OP_ne:    return a != b;
    case DW_OP_lt:    return signed_a < signed_b;
    case DW_OP_le:    return signed_a <= signed_b;
    case DW_OP_gt:    return signed_a > signed_b;
    case DW_OP_ge:    return signed_a >= signed_b;
    default:          break;
    }
    if (atom == DW_OP_mod && b != 0)
        return a % b;
    if (atom == DW_OP_div && b != 0)
        return signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
    machine->failed = true;
    return 0;
}

static void execute(struct machine *machine, const Dwarf_Op *operation)
{
    const unsigned atom = operation->atom;
    const uint64_t number = operation->number;
    switch (atom) {
    case DW_OP_call_frame_cfa: push(machine, machine->frame->cfa); return;
    case DW_OP_bregx:          push_register(machine, number, operation->number2); return;
    case DW_OP_deref:          dereference(machine); return;
    case DW_OP_dup:            push(machine, peek(machine, 0)); return;
    case DW_OP_over:           push(machine, peek(machine, 1)); return;
    case DW_OP_pick:           push(machine, peek(machine, number)); return;
    case DW_OP_drop:           pop(machine); return;
    case DW_OP_swap:           sink(machine, 1); return;
    case DW_OP_rot:            sink(machine, 2); return;
    case DW_OP_plus_uconst:    push(machine, pop(machine) + number); return;
    case DW_OP_neg:            push(machine, -pop(machine)); return;
    case DW_OP_not:            push(machine, ~pop(machine)); return;
    case DW_OP_nop:            return;
    default:                   break;
    }
    // clang-format on
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(machine, atom - DW_OP_lit0);
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        push(machine, number);
    } else if (atom - DW_OP_breg0 == machine->frame->arch->register_count) {
        /* x86 numbers its program counter next after the general registers. */
        push(machine, machine->frame->pc + number);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_register(machine, atom - DW_OP_breg0, number);
    } else if (atom == DW_OP_abs) {
        const uint64_t value = pop(machine);
        push(machine, as_signed(machine, value) < 0 ? -value : value);
    } else {
        push(machine, combine(machine, atom));
    }
}

/* Branches count in bytes from their own end. */
static size_t branch_target(const struct cfi_value *value, const Dwarf_Op *branch)
{
    const uint64_t offset = branch->offset + 3 + (uint64_t)(int16_t)branch->number;
    size_t index = 0;
    while (index < value->operation_count && value->operations[index].offset != offset)
        index++;
    return index;
}

bool frame_evaluate(struct unwind_frame *frame, const struct cfi_value *value, uint64_t *result)
{
    struct machine machine = {.frame = frame};
    for (size_t next = 0, steps = 0; next < value->operation_count && !machine.failed; steps++) {
        const Dwarf_Op *operation = &value->operations[next++];
        if (operation->atom != DW_OP_skip && operation->atom != DW_OP_bra)
            execute(&machine, operation);
        else if (operation->atom == DW_OP_skip || pop(&machine))
            next = branch_target(value, operation);
        machine.failed |= steps == MAX_STEPS;
    }
    *result = pop(&machine);
    return !machine.failed;
}
