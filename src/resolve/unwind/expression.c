/* The stack machine of DWARF expressions, which describe PLT stubs, realigned stacks and signal frames. */
#include <dwarf.h>

#include "resolve/unwind/expression.h"

/* Expressions can loop. Real ones take a few dozen steps at most. */
enum { MAX_DEPTH = 32, MAX_STEPS = 256 };

struct machine {
    struct unwind_frame *frame;
    struct cursor whole, code; /* the expression, and what is left of it */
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

static void push_register(struct machine *machine, uint64_t number)
{
    /* x86 numbers its program counter next after the general registers. */
    uint64_t value = machine->frame->pc;
    if (number != machine->frame->arch->register_count)
        machine->failed |= !frame_register(machine->frame, number, &value);
    push(machine, value + (uint64_t)cursor_sleb128(&machine->code));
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

/* Branches count in bytes from their own end. */
static void branch(struct machine *machine, bool is_taken)
{
    const int16_t distance = (int16_t)cursor_u16(&machine->code);
    if (!is_taken || machine->code.failed)
        return;
    const uint64_t target = machine->whole.left - machine->code.left + (uint64_t)distance;
    machine->code = machine->whole;
    cursor_skip(&machine->code, target);
}

static void execute(struct machine *machine)
{
    struct cursor *code = &machine->code;
    const unsigned atom = cursor_u8(code);
    switch (atom) {
    case DW_OP_const1u:        push(machine, cursor_u8(code)); return;
    case DW_OP_const1s:        push(machine, (uint64_t)(int8_t)cursor_u8(code)); return;
    case DW_OP_const2u:        push(machine, cursor_u16(code)); return;
    case DW_OP_const2s:        push(machine, (uint64_t)(int16_t)cursor_u16(code)); return;
    case DW_OP_const4u:        push(machine, cursor_u32(code)); return;
    case DW_OP_const4s:        push(machine, (uint64_t)(int32_t)cursor_u32(code)); return;
    case DW_OP_const8u:
    case DW_OP_const8s:        push(machine, cursor_u64(code)); return;
    case DW_OP_constu:
    case DW_OP_consts:         push(machine, cursor_leb128(code, atom == DW_OP_consts)); return;
    case DW_OP_bregx:          push_register(machine, cursor_uleb128(code)); return;
    case DW_OP_skip:           branch(machine, true); return;
    case DW_OP_bra:            branch(machine, pop(machine) != 0); return;
    case DW_OP_deref:          dereference(machine); return;
    case DW_OP_dup:            push(machine, peek(machine, 0)); return;
    case DW_OP_over:           push(machine, peek(machine, 1)); return;
    case DW_OP_pick:           push(machine, peek(machine, cursor_u8(code))); return;
    case DW_OP_drop:           pop(machine); return;
    case DW_OP_swap:           sink(machine, 1); return;
    case DW_OP_rot:            sink(machine, 2); return;
    case DW_OP_plus_uconst:    push(machine, pop(machine) + cursor_uleb128(code)); return;
    case DW_OP_neg:            push(machine, -pop(machine)); return;
    case DW_OP_not:            push(machine, ~pop(machine)); return;
    case DW_OP_nop:            return;
    default:                   break;
    }
    // clang-format on
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(machine, atom - DW_OP_lit0);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_register(machine, atom - DW_OP_breg0);
    } else if (atom == DW_OP_abs) {
        const uint64_t value = pop(machine);
        push(machine, as_signed(machine, value) < 0 ? -value : value);
    } else {
        push(machine, combine(machine, atom));
    }
}

bool frame_evaluate(struct unwind_frame *frame, const struct cfi_value *value, uint64_t *result)
{
    const struct cursor code =
        cursor_over((struct bytes){value->expression, value->expression_size}, value->swap);
    struct machine machine = {.frame = frame, .whole = code, .code = code};
    if (value->starts_from_cfa)
        push(&machine, frame->cfa);
    for (size_t steps = 0; machine.code.left && !machine.failed; steps++) {
        execute(&machine);
        machine.failed |= machine.code.failed || steps == MAX_STEPS;
    }
    *result = pop(&machine);
    return !machine.failed;
}
