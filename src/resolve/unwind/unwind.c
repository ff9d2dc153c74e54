#include "resolve/unwind/unwind.h"

#include "base/text.h"
#include "binary/binary.h"
#include "resolve/unwind/expression.h"
#include "resolve/unwind/rules.h"

/* A frame pointer further than this above the stack pointer is taken for some other number. */
enum { MAX_GUESSED_FRAME_BYTES = 1 << 20 };

enum { MAX_COPY_BYTES = 1 << 16, WHOLE = 0 };

enum { CACHE_BITS = 12 };

/* What lies at a run-time address. Version 0 is never looked up, so a zeroed one matches nothing. */
struct place {
    uint64_t runtime_addr, offset;
    uint32_t version;
    module_id module;
    const struct unwind_rule *rule;
};

struct unwinder {
    struct unwind_rules *rules;
    const struct arch *arch; /* that the cache is of */
    struct place cache[1 << CACHE_BITS];
};

struct walk {
    struct unwind_frame frame;
    uint64_t floor;   /* the stack pointer, or where that is unknown, the least that it can be */
    bool interrupted; /* `frame.pc` is where a sample or a signal struck, and not a return address */
    bool stack_is_full;
    bool was_guessed;    /* the last step went by the frame pointer */
    bool changed_stacks; /* a signal frame has led to where no copy could reach */
    uint32_t marks;
};

struct unwinder *unwinder_new(void)
{
    struct unwinder *unwinder = memory_new(1, sizeof *unwinder);
    unwinder->rules = unwind_rules_new();
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    if (unwinder)
        unwind_rules_free(unwinder->rules);
    free(unwinder);
}

static bool stop(struct walk *walk, uint32_t mark)
{
    walk->marks |= mark;
    return false;
}

static bool stop_for_lack_of_data(struct walk *walk)
{
    if (walk->changed_stacks)
        return stop(walk, MARK_TRUNCATED_SIGNAL);
    return stop(walk, walk->frame.ran_out ? MARK_TRUNCATED_COPY : MARK_BROKEN_UNWINDING);
}

ALWAYS_INLINE bool compute(struct unwind_frame *frame, const struct cfi_value *value, uint64_t *result)
{
    const uint64_t offset = (uint64_t)(int64_t)value->offset;
    switch (value->kind) {
    case CFI_SAVED:
        return frame_load(frame, frame->cfa + offset, result);
    case CFI_REGISTER:
        if (!frame_register(frame, value->base, result))
            return false;
        *result = frame_wrap(frame, *result + offset);
        return true;
    case CFI_CFA:
        *result = frame->cfa + offset;
        return true;
    case CFI_EXPRESSION:
        return frame_evaluate(frame, value, result);
    case CFI_SAVED_AT_EXPRESSION:
        return frame_evaluate(frame, value, result) && frame_load(frame, *result, result);
    default:
        return false;
    }
}

static bool find_cfa(struct unwind_frame *frame, const struct cfi_row *row)
{
    if (compute(frame, &row->cfa, &frame->cfa))
        return true;
    /* A step by an arm64 frame pointer loses the stack pointer. The next frame record gives it back. */
    const struct arch *arch = frame->arch;
    const struct cfi_value *slot = cfi_row_moved(row, arch->frame_pointer);
    uint64_t frame_pointer;
    if (row->cfa.kind != CFI_REGISTER || row->cfa.base != arch->stack_pointer || !slot ||
        slot->kind != CFI_SAVED || !frame_register(frame, arch->frame_pointer, &frame_pointer))
        return false;
    frame->cfa = frame_pointer + (uint64_t)((int64_t)arch->record.frame_pointer_at - slot->offset);
    return true;
}

/* Compilers go on listing a register as saved after an epilogue has popped it. */
static bool was_popped(const struct walk *walk, const struct cfi_value *value)
{
    return walk->interrupted && value->kind == CFI_SAVED &&
           walk->frame.cfa + (uint64_t)(int64_t)value->offset < walk->floor;
}

ALWAYS_INLINE void restore_registers(struct walk *walk, const struct cfi_row *row)
{
    struct unwind_frame *frame = &walk->frame;
    const struct arch *arch = frame->arch;
    /* Every rule speaks of the callee's registers, so none may change until all are read. */
    uint64_t values[CFI_MAX_REGISTERS];
    uint32_t restored = 0, known = frame->registers.known & arch->preserved;
    for (size_t i = 0; i < row->moved_count; i++) {
        const struct cfi_value *value = &row->moved[i];
        if (was_popped(walk, value))
            continue;
        known &= ~(1U << value->target);
        if (compute(frame, value, &values[value->target]))
            restored |= 1U << value->target;
    }
    frame->registers.values[arch->stack_pointer] = frame->cfa - arch->cfa_above_stack;
    for (uint32_t left = restored; left; left &= left - 1)
        frame->registers.values[__builtin_ctz(left)] = values[__builtin_ctz(left)];
    frame->registers.known = known | restored | 1U << arch->stack_pointer;
    /* The call overwrote the caller's link register. */
    if (arch->link_register != NO_REGISTER && !row->is_signal_frame)
        frame->registers.known &= ~(1U << arch->link_register);
}

/* Code without call frame information may hold anything in that register. */
static bool check_frame_pointer(struct walk *walk)
{
    const struct unwind_frame *frame = &walk->frame;
    uint64_t pointer;
    if (!frame_register(frame, frame->arch->frame_pointer, &pointer))
        return stop_for_lack_of_data(walk);
    if (pointer == 0)
        return stop(walk, WHOLE);
    const bool is_plausible = pointer - walk->floor < MAX_GUESSED_FRAME_BYTES &&
                              pointer % frame->arch->word_size == 0 &&
                              (walk->stack_is_full || pointer - frame->stack_start < frame->stack.left);
    return is_plausible || stop(walk, walk->changed_stacks ? MARK_TRUNCATED_SIGNAL : MARK_BROKEN_UNWINDING);
}

/* Turns the frame into its caller's. */
ALWAYS_INLINE bool step(struct walk *walk, const struct unwind_rule *rule)
{
    struct unwind_frame *frame = &walk->frame;
    const struct arch *arch = frame->arch;
    const struct cfi_row *row = &rule->row;
    if (rule->origin == RULE_NONE)
        return stop(walk, MARK_BROKEN_UNWINDING);
    walk->was_guessed = rule->origin == RULE_FRAME_POINTER || rule->origin == RULE_FRAMELESS;
    if (walk->was_guessed && !check_frame_pointer(walk))
        return false;
    if (row->return_address.kind == CFI_UNDEFINED)
        return stop(walk, WHOLE);

    uint64_t return_address;
    if (!find_cfa(frame, row))
        return stop_for_lack_of_data(walk);
    const bool found = arch->link_register != NO_REGISTER && was_popped(walk, &row->return_address)
                           ? frame_register(frame, arch->link_register, &return_address)
                           : compute(frame, &row->return_address, &return_address);
    if (!found)
        return stop_for_lack_of_data(walk);
    restore_registers(walk, row);

    /* Only a leaf can do without a frame, and only a signal can change stacks. */
    const uint64_t stack_pointer = frame->registers.values[arch->stack_pointer];
    if (!row->is_signal_frame && stack_pointer < walk->floor + !walk->interrupted)
        return stop(walk, MARK_BROKEN_UNWINDING);
    if (rule->loses_stack)
        frame->registers.known &= ~(1U << arch->stack_pointer);
    walk->floor = stack_pointer;
    walk->interrupted = row->is_signal_frame;
    walk->changed_stacks |= row->is_signal_frame && stack_pointer - frame->stack_start >= MAX_COPY_BYTES;
    frame->pc = return_address & arch->address_mask;
    return frame->pc != 0 || stop(walk, WHOLE);
}

static bool start(struct walk *walk, const struct user_state *state)
{
    struct unwind_frame *frame = &walk->frame;
    const struct arch *arch = frame->arch;
    uint64_t sampled[64];
    struct cursor registers = state->registers;
    for (uint64_t left = state->register_mask; left; left &= left - 1)
        sampled[__builtin_ctzll(left)] = frame_wrap(frame, cursor_u64(&registers));
    if (registers.failed || !(state->register_mask >> arch->perf_pc_index & 1))
        return false;

    frame->pc = sampled[arch->perf_pc_index];
    for (unsigned number = 0; number < arch->register_count; number++) {
        const unsigned index = arch->perf_index[number];
        if (index != NO_REGISTER && (state->register_mask >> index & 1)) {
            frame->registers.values[number] = sampled[index];
            frame->registers.known |= 1U << number;
        }
    }
    if (frame_register(frame, arch->stack_pointer, &frame->stack_start))
        frame->stack = state->stack;
    walk->floor = frame->stack_start;
    return true;
}

/* A frameless function may have moved the stack pointer, so its return address counts only if it calls it. */
__attribute__((noinline)) static bool step_from_frameless(struct unwinder *unwinder, struct walk *walk,
                                                          struct code_map *code, struct code_address address,
                                                          const struct unwind_rule *guess)
{
    const struct unwind_rule entry = unwind_entry_rule(walk->frame.arch);
    struct walk trial = *walk;
    const bool was_interrupted = walk->interrupted;
    if (was_interrupted && step(&trial, &entry) &&
        unwind_rules_prove_call(unwinder->rules, code, code_find(code, trial.frame.pc - 1), address)) {
        *walk = trial;
        return true;
    }
    const bool has_caller = step(walk, guess);
    walk->marks |= has_caller || (was_interrupted && !walk->marks) ? MARK_CALLER_UNDESCRIBED : 0;
    return has_caller;
}

/* Recordings with programs of both widths are too rare to cache the second. */
static uint32_t version_for_cache(struct unwinder *unwinder, const struct arch *arch,
                                  const struct code_map *code)
{
    unwinder->arch = unwinder->arch ? unwinder->arch : arch;
    return arch == unwinder->arch ? code_map_version(code) : 0;
}

/* Unmapped addresses all have one rule, and broken stacks hold countless ones. */
__attribute__((noinline)) static struct place look_up(struct unwinder *unwinder, const struct arch *arch,
                                                      struct code_map *code, uint64_t runtime_addr,
                                                      uint32_t version)
{
    const struct code_address address = code_find(code, runtime_addr);
    return (struct place){runtime_addr, address.offset, version, address.module,
                          unwind_rule_at(unwinder->rules, arch, code,
                                         address.module == NO_MODULE ? (struct code_address){0} : address)};
}

uint32_t unwind(struct unwinder *unwinder, const struct arch *arch, struct code_map *code,
                const struct user_state *state, code_address_vector *frames)
{
    struct walk walk = {.frame.arch = arch, .interrupted = true, .stack_is_full = state->stack_is_full};
    if (!start(&walk, state))
        return MARK_BROKEN_UNWINDING;

    /* Callers keep their return addresses on the stack, so only faulty rules could yield more frames. */
    const size_t most_frames = state->stack.left / arch->word_size + 4;
    const uint32_t version = version_for_cache(unwinder, arch, code);
    for (size_t depth = 0; depth < most_frames; depth++) {
        const uint64_t runtime_addr = walk.frame.pc - !walk.interrupted;
        struct place *place =
            &unwinder->cache[(runtime_addr + version) * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
        if (!version || place->runtime_addr != runtime_addr || place->version != version)
            *place = look_up(unwinder, arch, code, runtime_addr, version);
        if (place->module == NO_MODULE && depth > 0)
            break;
        struct code_address address = {.offset = place->offset, .module = place->module};
        const struct unwind_rule *rule = place->rule;
        /* No call precedes the function that a fiber or a signal handler returns to. */
        const bool is_bottom = rule->ends_no_call && !walk.interrupted && !walk.was_guessed;
        address.offset += is_bottom || (rule->row.is_signal_frame && !walk.interrupted);
        vector_push(frames, address);
        if (is_bottom ||
            !(rule->origin == RULE_FRAMELESS ? step_from_frameless(unwinder, &walk, code, address, rule)
                                             : step(&walk, rule)))
            return walk.marks;
    }
    return walk.marks | MARK_BROKEN_UNWINDING;
}

/* A broken chain may hold any function's address, so the name is checked where there is one. */
bool unwinder_finds_fiber_start(struct unwinder *unwinder, const struct arch *arch, struct code_map *code,
                                struct code_address address)
{
    struct binary *binary = code_binary(code, address.module);
    uint64_t elf_vaddr;
    if (!unwind_rule_at(unwinder->rules, arch, code, address)->ends_no_call ||
        !binary_vaddr_of_offset(binary, address.offset + 1, &elf_vaddr))
        return false;
    const struct symbol *symbol = binary_symbol_at(binary, elf_vaddr);
    return !symbol || text_equal(symbol->name, "__start_context") ||
           text_equal(symbol->name, "__startcontext");
}
