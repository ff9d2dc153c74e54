#include "trace/replay.h"

/* A trace may have no clock at all. */
enum { MOST_WAITING_STEPS = 1 << 16 };

void replay_sink_init(struct replay_sink *sink)
{
    sink->unknown_code = (struct block){.function = NO_ID, .last_tally = NO_ID};
    sink->kernel_code = sink->unknown_code;
}

void replay_sink_free(struct replay_sink *sink)
{
    vector_each (block, &sink->blocks)
        free(*block);
    vector_free(&sink->blocks);
    tallies_free(&sink->tallies);
}

struct block *replay_sink_block(struct replay_sink *sink, struct code_address start)
{
    struct block *block = memory_new(1, sizeof *block);
    *block = (struct block){.start = start, .exit_site = NO_ID, .last_tally = NO_ID};
    vector_push(&sink->blocks, block);
    return block;
}

static void advance_time(struct call_stack *stack, uint64_t time_ns)
{
    stack->time_ns = MAX(stack->time_ns, time_ns);
}

void replay_switch(struct replay *replay, const struct trace_context *context)
{
    struct traced_thread *thread = context->thread;
    struct call_stack *stack = replay->stack = &thread->stack;
    const uint64_t time_ns = replay->settled.time_ns;
    if (!stack->profile)
        *stack = (struct call_stack){replay->sink->modules->profile, replay->sink->keeps_calls,
                                     .is_partial = true};
    if (thread->stack_life != context->state.life)
        call_stack_clear(stack);
    thread->stack_life = context->state.life;
    if (thread->blind_from_ns && time_ns >= thread->blind_from_ns) {
        call_stack_lose_track(stack);
        thread->blind_from_ns = time_ns >= thread->blind_until_ns ? 0 : thread->blind_until_ns;
    }
    stack->thread = context->state.profile_id;
    advance_time(stack, time_ns);
}

static struct place place_of(const struct block *block, uint64_t runtime_addr)
{
    return (struct place){runtime_addr, block->function, block->is_entry, .ends_caller = block->ends_caller};
}

void replay_resume(struct replay *replay, const struct block *block, uint64_t runtime_addr)
{
    const struct place place = place_of(block, runtime_addr);
    call_stack_resume(replay->stack, &place);
}

static location_id site_of(struct replay *replay, const struct step *step)
{
    struct block *block = step->block;
    struct modules *modules = replay->sink->modules;
    const uint64_t end_offset = block->start.offset + block->offsets[step->instruction_count];
    if (step->end == STEP_INTERRUPTED)
        return modules_locate(modules, block->start.module, end_offset, LOCATION_CODE);
    /* A PLT stub that is not yet bound jumps on through code that has no name. */
    if (step->end == STEP_JUMPS && !block->is_named)
        return vector_last(&replay->stack->frames)->function;
    if (block->exit_site == NO_ID)
        block->exit_site = modules_locate(modules, block->start.module, end_offset - 1, LOCATION_CODE);
    return block->exit_site;
}

static struct departure departure_of(struct replay *replay, const struct step *step)
{
    return (struct departure){site_of(replay, step), step->end_addr, step->block->function};
}

static struct tally *tally_of(struct replay *replay, struct block *block, uint32_t instruction_count)
{
    const struct call_stack *stack = replay->stack;
    return tallies_find(&replay->sink->tallies, block, stack->thread, call_stack_callers(stack),
                        instruction_count);
}

static void follow_call(struct replay *replay, const struct step *step, const struct place *to)
{
    /* A call within a function is a retpoline, or a way to read the instruction pointer. */
    const bool stays_inside =
        step->target->function == step->block->function && step->target->is_named && !to->is_entry;
    if (stays_inside || step->target_addr == step->end_addr)
        return;
    call_stack_call(replay->stack, departure_of(replay, step), to);
    if (!replay->stack->is_muted)
        tally_of(replay, step->target, step->target->instruction_count)->calls++;
}

/* Only a jump to the start of another function, or a computed one to its middle, can change the stack. */
static bool may_change_frame(const struct step *step)
{
    const struct block *target = step->target;
    return target->function != step->block->function &&
           (target->is_entry || (target->is_named && step->block->last.kind == INSTRUCTION_INDIRECT_JUMP));
}

static void follow_branch(struct replay *replay, const struct step *step)
{
    if (step->end == STEP_LEAVES || step->end == STEP_INTERRUPTED) {
        call_stack_pause(replay->stack, departure_of(replay, step));
        return;
    }
    const struct place to = place_of(step->target, step->target_addr);
    if (step->end == STEP_CALLS)
        follow_call(replay, step, &to);
    else if (step->end == STEP_RETURNS)
        call_stack_return(replay->stack, departure_of(replay, step), &to);
    else if (may_change_frame(step))
        call_stack_jump(replay->stack, departure_of(replay, step), &to);
}

static void count(struct replay *replay, const struct step *step, uint64_t cycles)
{
    struct call_stack *stack = replay->stack;
    if (stack->is_muted)
        return;
    const bool branches = step->end != STEP_FALLS_THROUGH && step->end != STEP_INTERRUPTED;
    struct tally *tally = tally_of(replay, step->block, step->instruction_count);
    tally->runs++;
    tally->cycles += cycles;
    tally->branches += branches;
    stack->counts.of[COUNT_INSTRUCTIONS] += step->instruction_count;
    stack->counts.of[COUNT_CYCLES] += cycles;
    stack->counts.of[COUNT_BRANCHES] += branches;
}

static void apply_selection(struct replay *replay, struct moment moment)
{
    replay->stack->is_muted = !selection_offer(replay->sink->selection, replay->cpu, moment.time_ns);
}

/* Rounded to the nearest, and never more than the whole. */
static uint64_t share_of(uint64_t whole, double fraction)
{
    const double share = (double)whole * fraction + 0.5;
    return share < (double)whole ? (uint64_t)share : whole;
}

void replay_settle(struct replay *replay, struct moment moment)
{
    if (!replay->waiting.count)
        return;
    apply_selection(replay, moment);
    const struct moment start = replay->settled;
    const double per_instruction = 1.0 / (double)MAX(replay->waiting_instructions, 1);
    uint64_t instructions = 0, cycles_given = 0;
    vector_each (step, &replay->waiting) {
        instructions += step->instruction_count;
        const double fraction =
            step == vector_last(&replay->waiting) ? 1 : (double)instructions * per_instruction;
        const uint64_t cycles = share_of(moment.cycles - start.cycles, fraction);
        count(replay, step, cycles - cycles_given);
        cycles_given = cycles;
        advance_time(replay->stack, start.time_ns + share_of(moment.time_ns - start.time_ns, fraction));
        if (step->end != STEP_FALLS_THROUGH)
            follow_branch(replay, step);
    }
    replay->waiting.count = replay->waiting_instructions = 0;
    replay->settled = moment;
}

void replay_add(struct replay *replay, const struct step *step)
{
    if (replay->waiting.count == MOST_WAITING_STEPS)
        replay_settle(replay, replay->settled);
    vector_push(&replay->waiting, *step);
    replay->waiting_instructions += step->instruction_count;
}

static struct block *kernel_code(struct replay_sink *sink)
{
    struct block *block = &sink->kernel_code;
    if (block->function == NO_ID) {
        struct profile *profile = sink->modules->profile;
        block->start.module = modules_nameless(sink->modules, "[kernel]");
        block->function = modules_locate(sink->modules, block->start.module, 0, LOCATION_FUNCTION);
        profile->modules.items[block->start.module].kind = MODULE_KERNEL;
        profile_explain_module(profile, block->start.module,
                               (struct finding){.code = FINDING_KERNEL_NOT_TRACED});
    }
    return block;
}

void replay_kernel(struct replay *replay, struct moment until)
{
    struct block *block = kernel_code(replay->sink);
    apply_selection(replay, until);
    call_stack_resume(replay->stack, &(struct place){.function = block->function, .is_kernel = true});
    count(replay, &(struct step){.block = block}, until.cycles - replay->settled.cycles);
    advance_time(replay->stack, until.time_ns);
    replay->settled = until;
}

void replay_unknown(struct replay *replay, struct moment until)
{
    struct replay_sink *sink = replay->sink;
    call_stack_lose_track(replay->stack);
    apply_selection(replay, until);
    if (until.cycles != replay->settled.cycles && !replay->stack->is_muted) {
        struct tally *tally = tallies_find(&sink->tallies, &sink->unknown_code, replay->stack->thread,
                                           call_stack_unknown_callers(replay->stack), 0);
        tally->runs++;
        tally->cycles += until.cycles - replay->settled.cycles;
    }
    replay->settled = until;
}
