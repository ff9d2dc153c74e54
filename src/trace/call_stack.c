#include "trace/call_stack.h"

enum {
    /* How far down a branch may unwind the stack. It bounds the time that one branch can cost. */
    MOST_FRAMES_SEARCHED = 4096,
    /* An interpreter may tail-call from handler to handler for ever. */
    MOST_TAIL_CALLS_KEPT = 16,
};

/* ---- Frames ---- */

static void open_frame(struct call_stack *stack, struct open_frame frame, const struct place *place)
{
    struct profile *profile = stack->profile;
    frame.function = place->function;
    frame.is_kernel = place->is_kernel;
    frame.ends_caller = place->ends_caller;
    frame.at_entry = stack->counts;
    frame.record = profile->calls.count;
    vector_push(&stack->frames, frame);
    if (stack->keeps_calls) {
        const stack_id own = profile_stack(profile, frame.callers, frame.function);
        vector_push(&profile->calls,
                    (struct call){.start_ns = stack->time_ns, .thread = stack->thread, .stack = own});
    }
}

static void push(struct call_stack *stack, enum entry_kind kind, struct departure from,
                 const struct place *to)
{
    const stack_id callers = profile_stack(stack->profile, call_stack_callers(stack), from.site);
    open_frame(
        stack,
        (struct open_frame){
            .kind = kind, .return_addr = from.return_addr, .called_from = from.function, .callers = callers},
        to);
}

stack_id call_stack_unknown_callers(const struct call_stack *stack)
{
    const location_id root = profile_location(stack->profile, NO_MODULE, 0, LOCATION_TRUNCATED);
    return profile_stack(stack->profile, EMPTY_STACK, root);
}

static void push_first(struct call_stack *stack, const struct place *place)
{
    const stack_id callers = stack->is_partial ? call_stack_unknown_callers(stack) : EMPTY_STACK;
    open_frame(stack, (struct open_frame){.kind = ENTRY_FOUND, .callers = callers}, place);
}

static void pop_to(struct call_stack *stack, size_t depth)
{
    for (; stack->frames.count > depth; stack->frames.count--) {
        if (!stack->keeps_calls)
            continue;
        const struct open_frame *frame = vector_last(&stack->frames);
        struct call *call = &stack->profile->calls.items[frame->record];
        call->end_ns = stack->time_ns;
        for (size_t slot = 0; slot < CALL_SLOTS; slot++)
            call->counts[slot] = stack->counts.of[slot] - frame->at_entry.of[slot];
        if (stack->is_muted && !call->counts[COUNT_INSTRUCTIONS] &&
            call == vector_last(&stack->profile->calls))
            stack->profile->calls.count--;
    }
}

/* Ends the frame at this index, and opens another with its callers and its return address. */
static void replace(struct call_stack *stack, size_t index, const struct place *place)
{
    const struct open_frame frame = stack->frames.items[index];
    pop_to(stack, index);
    open_frame(stack, frame, place);
}

/* ---- Searches, from the top down ---- */

static size_t search_floor(const struct call_stack *stack)
{
    return stack->frames.count - MIN(stack->frames.count, MOST_FRAMES_SEARCHED);
}

/* The index of the frame that a return would end: the top one, or the one whose tail calls led to it. */
static size_t returning_frame(const struct call_stack *stack)
{
    size_t index = stack->frames.count - 1;
    while (stack->frames.items[index].kind == ENTRY_JUMPED)
        index--;
    return index;
}

static bool unwind_to_return_addr(struct call_stack *stack, const struct place *to)
{
    for (size_t i = stack->frames.count, floor = search_floor(stack); i-- > floor;) {
        const struct open_frame *frame = &stack->frames.items[i];
        if (frame->return_addr == to->runtime_addr &&
            (frame->kind == ENTRY_CALLED || frame->kind == ENTRY_INTERRUPT)) {
            pop_to(stack, i);
            return true;
        }
    }
    return false;
}

/* Whether execution can come back to this function in the frame at this index. */
static bool can_land(const struct call_stack *stack, size_t index, location_id function)
{
    const struct open_frame *frame = &stack->frames.items[index];
    if (frame == vector_last(&stack->frames))
        return frame->function == function;
    const struct open_frame *callee = frame + 1;
    return !callee->ends_caller && (frame->function == function || callee->called_from == function);
}

static bool unwind_to_function(struct call_stack *stack, const struct place *to, size_t floor)
{
    for (size_t i = stack->frames.count; i-- > floor;) {
        if (can_land(stack, i, to->function)) {
            pop_to(stack, i + 1);
            return true;
        }
    }
    return false;
}

/* ---- Branches ---- */

void call_stack_call(struct call_stack *stack, struct departure from, const struct place *to)
{
    push(stack, ENTRY_CALLED, from, to);
}

static void tail_call(struct call_stack *stack, struct departure from, const struct place *to)
{
    const size_t first = returning_frame(stack);
    if (unwind_to_function(stack, to, first))
        return;
    if (stack->frames.count - first > MOST_TAIL_CALLS_KEPT)
        replace(stack, stack->frames.count - 1, to);
    else
        push(stack, ENTRY_JUMPED, from, to);
}

void call_stack_jump(struct call_stack *stack, struct departure from, const struct place *to)
{
    /* A jump into the middle of a caller is how longjmp and exceptions land. */
    if (to->is_entry)
        tail_call(stack, from, to);
    else
        unwind_to_function(stack, to, search_floor(stack));
}

void call_stack_return(struct call_stack *stack, struct departure from, const struct place *to)
{
    if (unwind_to_return_addr(stack, to))
        return;
    const size_t index = returning_frame(stack);
    const enum entry_kind kind = stack->frames.items[index].kind;
    if (kind == ENTRY_INTERRUPT) {
        replace(stack, index, to); /* a signal handler returns to the code that calls sigreturn */
    } else if (to->is_entry) {
        tail_call(stack, from, to); /* a retpoline */
    } else if (kind == ENTRY_FOUND || !unwind_to_function(stack, to, search_floor(stack))) {
        call_stack_lose_track(stack); /* to a caller that we never saw, or to another coroutine */
        push_first(stack, to);
    }
}

void call_stack_pause(struct call_stack *stack, struct departure from)
{
    if (stack->frames.count && !vector_last(&stack->frames)->is_kernel)
        stack->paused = from;
}

void call_stack_resume(struct call_stack *stack, const struct place *at)
{
    while (!at->is_kernel && stack->frames.count && vector_last(&stack->frames)->is_kernel)
        pop_to(stack, stack->frames.count - 1);
    if (stack->frames.count == 0) {
        push_first(stack, at);
        return;
    }
    if (at->is_kernel) {
        if (!vector_last(&stack->frames)->is_kernel)
            push(stack, ENTRY_INTERRUPT, stack->paused, at);
        return;
    }
    /* A restarted system call goes on from its own instruction. */
    enum { SYSTEM_CALL_BYTES = 2 };
    const uint64_t step_back = stack->paused.return_addr - at->runtime_addr;
    if (step_back == 0 || step_back == SYSTEM_CALL_BYTES || unwind_to_return_addr(stack, at))
        return;
    if (at->is_entry || !unwind_to_function(stack, at, search_floor(stack)))
        push(stack, ENTRY_INTERRUPT, stack->paused, at);
}

void call_stack_clear(struct call_stack *stack)
{
    pop_to(stack, 0);
    stack->is_partial = false;
}

void call_stack_lose_track(struct call_stack *stack)
{
    pop_to(stack, 0);
    stack->is_partial = true;
}

void call_stack_free(struct call_stack *stack)
{
    vector_free(&stack->frames);
}
