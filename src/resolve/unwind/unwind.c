#include "resolve/unwind/unwind.h"

#include "base/text.h"
#include "binary/binary.h"
#include "resolve/unwind/expression.h"
#include "resolve/unwind/rules.h"

/* A frame pointer further than this above the stack pointer is taken for some other number. */
enum { MAX_GUESSED_FRAME_BYTES = 1 << 20 };

enum { MAX_COPY_BYTES = 1 << 16, WHOLE = 0 };

enum { CACHE_BITS = 13, TRAIL_BITS = 5, TRAIL_STEPS = 63 };

/*
 * Nearly every rule finds the CFA from the stack or the frame pointer, and the return address and the
 * caller's frame pointer just below it. The other registers that it restores are hardly ever needed.
 */
struct short_rule {
    uint32_t cfa_offset : 24, cfa_base : 8;
    uint16_t return_address_below; /* 0: the rule is not of this kind */
    uint16_t frame_pointer_below;  /* 0: it is still in its register */
};

/* What lies at a run-time address. Version 0 is never looked up, so a zeroed one matches nothing. */
struct place {
    uint64_t runtime_addr;
    uint32_t version;
    location_id location; /* NO_ID if it is unmapped */
    struct short_rule in_short;
    const struct unwind_rule *rule;
};

/* Where the last walk of a stack read its return addresses: the low bits of their run-time addresses. */
struct trail {
    uint16_t count, places[TRAIL_STEPS];
};

struct unwinder {
    struct trail trails[1 << TRAIL_BITS];
    struct locator *locator;
    struct unwind_rules *rules;
    const struct arch *arch; /* that the cache is of */
    struct place leaf;       /* kept out of the cache, where the many leaves would oust the few callers */
    struct place cache[1 << CACHE_BITS];
};

struct walk {
    struct unwind_frame frame;
    uint64_t floor;   /* the stack pointer, or where that is unknown, the least that it can be */
    bool interrupted; /* `frame.pc` is where a sample or a signal struck, and not a return address */
    bool stack_is_full;
    bool was_guessed;    /* the last step went by the frame pointer */
    bool changed_stacks; /* a signal frame has led to where no copy could reach */
    bool takes_short_steps;
    bool forgot_registers;  /* in one of those */
    bool may_lack_register; /* it was not simply the end of the copy that stopped it */
    uint32_t marks;
    struct trail *trail;
};

struct unwinder *unwinder_new(struct locator *locator)
{
    struct unwinder *unwinder = memory_new(1, sizeof *unwinder);
    unwinder->locator = locator;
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
    walk->may_lack_register |= !walk->frame.ran_out;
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
static bool step(struct walk *walk, const struct unwind_rule *rule)
{
    struct unwind_frame *frame = &walk->frame;
    const struct arch *arch = frame->arch;
    const struct cfi_row *row = &rule->row;
    walk->may_lack_register |= frame->ran_out;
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

static uint16_t bytes_below_cfa(const struct cfi_value *value)
{
    return value->kind == CFI_SAVED && value->offset <= -(int)sizeof(uint64_t) && value->offset >= -UINT16_MAX
               ? (uint16_t)-value->offset
               : 0;
}

static struct short_rule shorten(const struct arch *arch, const struct unwind_rule *rule)
{
    const struct cfi_row *row = &rule->row;
    const struct cfi_value *frame_pointer = cfi_row_moved(row, arch->frame_pointer);
    const struct short_rule in_short = {(uint32_t)row->cfa.offset, row->cfa.base,
                                        bytes_below_cfa(&row->return_address),
                                        frame_pointer ? bytes_below_cfa(frame_pointer) : 0};
    const bool is_plain = (rule->origin == RULE_FROM_CFI || rule->origin == RULE_FROM_CODE) &&
                          !rule->loses_stack && !rule->ends_no_call && !row->is_signal_frame;
    const bool fits = row->cfa.kind == CFI_REGISTER && in_short.cfa_offset == row->cfa.offset &&
                      (row->cfa.base == arch->stack_pointer || row->cfa.base == arch->frame_pointer) &&
                      (!frame_pointer || in_short.frame_pointer_below) &&
                      !cfi_row_moved(row, arch->stack_pointer);
    return is_plain && fits ? in_short : (struct short_rule){0};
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
NEVER_INLINE bool step_from_frameless(struct unwinder *unwinder, struct walk *walk, struct code_map *code,
                                      struct code_address address, const struct unwind_rule *guess)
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
NEVER_INLINE struct place look_up(struct unwinder *unwinder, const struct arch *arch, struct code_map *code,
                                  uint64_t runtime_addr, uint32_t version)
{
    const struct code_address address = code_find(code, runtime_addr);
    const bool is_mapped = address.module != NO_MODULE;
    const location_id location =
        is_mapped ? modules_locate(code->modules, address.module, address.offset, LOCATION_CODE) : NO_ID;
    const struct unwind_rule *rule =
        unwind_rule_at(unwinder->rules, arch, code, is_mapped ? address : (struct code_address){0}, location);
    return (struct place){runtime_addr, version, location, shorten(arch, rule), rule};
}

ALWAYS_INLINE const struct place *place_at(struct unwinder *unwinder, const struct arch *arch,
                                           struct code_map *code, uint64_t runtime_addr, uint32_t version)
{
    struct place *place = &unwinder->cache[cache_slot(runtime_addr + version, CACHE_BITS)];
    if (!version || place->runtime_addr != runtime_addr || place->version != version)
        *place = look_up(unwinder, arch, code, runtime_addr, version);
    return place;
}

/* Steps with three registers for as long as nothing is unusual, and returns the place where something is. */
static const struct place *take_short_steps(struct unwinder *unwinder, struct walk *walk,
                                            struct code_map *code, uint32_t version, id_vector *frames)
{
    struct unwind_frame *frame = &walk->frame;
    const struct arch *arch = frame->arch;
    if (walk->interrupted)
        unwinder->leaf = look_up(unwinder, arch, code, frame->pc, version);
    const struct place *place =
        walk->interrupted ? &unwinder->leaf : place_at(unwinder, arch, code, frame->pc - 1, version);
    uint64_t stack_pointer, frame_pointer, pc = 0;
    if (!walk->takes_short_steps || !frame_register(frame, arch->stack_pointer, &stack_pointer) ||
        !frame_register(frame, arch->frame_pointer, &frame_pointer) || stack_pointer < frame->stack_start)
        return place;
    for (struct short_rule rule; (rule = place->in_short).return_address_below;) {
        const uint64_t cfa =
            (rule.cfa_base == arch->stack_pointer ? stack_pointer : frame_pointer) + rule.cfa_offset;
        const uint64_t top = cfa - frame->stack_start;
        if (top > frame->stack.left || cfa < stack_pointer ||
            cfa - stack_pointer < MAX(rule.return_address_below, rule.frame_pointer_below))
            break;
        uint64_t return_address;
        memcpy(&return_address, frame->stack.at + top - rule.return_address_below, sizeof return_address);
        if (!(return_address & arch->address_mask))
            break;
        if (rule.frame_pointer_below)
            memcpy(&frame_pointer, frame->stack.at + top - rule.frame_pointer_below, sizeof frame_pointer);
        if (walk->trail->count < TRAIL_STEPS)
            walk->trail->places[walk->trail->count++] = (uint16_t)(cfa - rule.return_address_below);
        vector_push(frames, place->location);
        stack_pointer = cfa;
        pc = return_address & arch->address_mask;
        place = place_at(unwinder, arch, code, pc - 1, version);
    }
    if (pc) {
        frame->pc = pc;
        frame->registers.values[arch->stack_pointer] = walk->floor = stack_pointer;
        frame->registers.values[arch->frame_pointer] = frame_pointer;
        frame->registers.known = 1U << arch->stack_pointer | 1U << arch->frame_pointer;
        walk->interrupted = walk->was_guessed = false;
        walk->forgot_registers = true;
    }
    return place;
}

static void follow(struct unwinder *unwinder, struct walk *walk, struct code_map *code, id_vector *frames)
{
    const struct arch *arch = walk->frame.arch;
    /* Callers keep their return addresses on the stack, so only faulty rules could yield more frames. */
    const size_t first = frames->count, most_frames = walk->frame.stack.left / arch->word_size + 4;
    const uint32_t version = version_for_cache(unwinder, arch, code);
    while (frames->count - first < most_frames) {
        const struct place *place = take_short_steps(unwinder, walk, code, version, frames);
        if (place->location == NO_ID && frames->count > first)
            break;
        struct code_address address = place->location == NO_ID
                                          ? (struct code_address){.offset = place->runtime_addr}
                                          : located_at(unwinder->locator, place->location);
        const struct unwind_rule *rule = place->rule;
        if (rule->row.cfa.base == arch->frame_pointer && rule->row.cfa.kind == CFI_REGISTER &&
            !(walk->frame.registers.known >> arch->frame_pointer & 1))
            unwind_rules_recover_frame_pointer(unwinder->rules, code, address, &walk->frame);
        /* No call precedes the function that a fiber or a signal handler returns to. */
        const bool is_bottom = rule->ends_no_call && !walk->interrupted && !walk->was_guessed;
        address.offset += is_bottom || (rule->row.is_signal_frame && !walk->interrupted);
        vector_push(frames, locate(unwinder->locator, address));
        if (is_bottom ||
            !(rule->origin == RULE_FRAMELESS ? step_from_frameless(unwinder, walk, code, address, rule)
                                             : step(walk, rule)))
            return;
    }
    walk->marks |= MARK_BROKEN_UNWINDING;
}

static struct trail *trail_of(struct unwinder *unwinder, uint64_t stack_pointer)
{
    return &unwinder->trails[cache_slot(stack_pointer >> 20, TRAIL_BITS)];
}

void unwinder_foresee(struct unwinder *unwinder, const struct arch *arch, const struct user_state *state)
{
    enum { LEAF_BYTES = 1024 };
    uint64_t stack_pointer;
    if (!state->stack.left || !user_register(state, arch->perf_index[arch->stack_pointer], &stack_pointer))
        return;
    for (size_t offset = 0; offset < MIN(state->stack.left, LEAF_BYTES); offset += CACHE_LINE_BYTES)
        __builtin_prefetch(state->stack.at + offset);
    const struct trail *trail = trail_of(unwinder, stack_pointer);
    for (size_t i = 0; i < trail->count; i++)
        __builtin_prefetch(state->stack.at +
                           MIN((uint16_t)(trail->places[i] - stack_pointer), state->stack.left));
}

uint32_t unwind(struct unwinder *unwinder, const struct arch *arch, struct code_map *code,
                const struct user_state *state, id_vector *frames)
{
    const size_t first = frames->count;
    for (bool is_short = arch->word_size == sizeof(uint64_t) && !arch->cfa_above_stack && !state->stack.swap;;
         is_short = false) {
        struct walk walk = {.frame.arch = arch,
                            .interrupted = true,
                            .stack_is_full = state->stack_is_full,
                            .takes_short_steps = is_short};
        if (!start(&walk, state))
            return MARK_BROKEN_UNWINDING;
        walk.trail = trail_of(unwinder, walk.frame.stack_start);
        walk.trail->count = 0;
        follow(unwinder, &walk, code, frames);
        if (!walk.may_lack_register || !walk.forgot_registers)
            return walk.marks;
        frames->count = first;
    }
}

/* A broken chain may hold any function's address, so the name is checked where there is one. */
bool unwinder_finds_fiber_start(struct unwinder *unwinder, const struct arch *arch, struct code_map *code,
                                struct code_address address, location_id location)
{
    if (!unwind_rule_at(unwinder->rules, arch, code, address, location)->ends_no_call)
        return false;
    struct binary *binary = modules_binary(code->modules, address.module);
    uint64_t elf_vaddr;
    if (!binary_vaddr_of_offset(binary, address.offset + 1, &elf_vaddr))
        return false;
    const struct symbol *symbol = binary_symbol_at(binary, elf_vaddr);
    return !symbol || text_equal(symbol->name, "__start_context") ||
           text_equal(symbol->name, "__startcontext");
}
