/*
 * One thread's call stack, kept up by watching its branches. It knows nothing of where they come from.
 *
 * The user adds to `counts`, and sets `time_ns`, before reporting the branch that ends a stretch of code: so
 * a call instruction belongs to the caller and a return to the callee. Each frame notes the counts on entry,
 * and the differences on leaving make its record in the profile's `calls`.
 *
 * A trace shows no stack pointer, so frames are recognised by their return addresses and functions. When that
 * fails the stack starts afresh under a [truncated] root: no frame is kept that may have ended.
 */
#pragma once

#include "profile/profile.h"

/* Where a branch lands. */
struct place {
    uint64_t runtime_addr;
    location_id function; /* a LOCATION_FUNCTION: the start of the function, or the place itself if unnamed */
    bool is_entry;        /* the first instruction of a named function */
    bool is_kernel;
    bool ends_caller; /* it passes an exception on, out of the function that calls it */
};

/* Where a branch leaves from. */
struct departure {
    location_id site;     /* what stands for this frame in the stacks of those that it calls */
    uint64_t return_addr; /* where it goes on afterwards */
    location_id function; /* not that of its frame, if the compiler split this part off as cold */
};

/* The slots of a call. */
enum trace_count { COUNT_INSTRUCTIONS, COUNT_CYCLES, COUNT_BRANCHES };

struct trace_counts {
    uint64_t of[CALL_SLOTS];
};

/* How a frame was entered. */
enum entry_kind {
    ENTRY_FOUND, /* it was already running, so its return address is unknown */
    ENTRY_CALLED,
    ENTRY_JUMPED,    /* by a tail call: it ends with the frame below it */
    ENTRY_INTERRUPT, /* a system call, an interrupt or a signal handler */
};

struct open_frame {
    uint64_t return_addr;
    location_id function;
    location_id called_from; /* the `function` of the departure */
    stack_id callers;
    enum entry_kind kind;
    bool is_kernel, ends_caller;
    size_t record; /* in the profile's `calls` */
    struct trace_counts at_entry;
};

/* Set the first three fields and zero the rest. */
struct call_stack {
    struct profile *profile;
    bool keeps_calls;
    thread_id thread;

    struct trace_counts counts;
    uint64_t time_ns; /* must not fall */
    bool is_muted;    /* the user is counting nothing, and wants no record of calls that counted nothing */
    bool is_partial;  /* there are callers that the trace has not shown */
    struct departure paused;
    VECTOR(struct open_frame) frames;
};

/* The stack under the running function. There must be one: call_stack_resume comes first. */
static inline stack_id call_stack_callers(const struct call_stack *stack)
{
    return vector_last(&stack->frames)->callers;
}

/* The stack of just the [truncated] root. */
stack_id call_stack_unknown_callers(const struct call_stack *stack);

void call_stack_call(struct call_stack *stack, struct departure from, const struct place *to);
void call_stack_return(struct call_stack *stack, struct departure from, const struct place *to);

/* Any other taken branch; one that stays inside its function need not be reported. */
void call_stack_jump(struct call_stack *stack, struct departure from, const struct place *to);

/* The thread stops running its code: for a system call, an interrupt, or because tracing pauses. */
void call_stack_pause(struct call_stack *stack, struct departure from);

/* The thread is seen again, or for the first time: in the kernel, in a signal handler, or where it paused. */
void call_stack_resume(struct call_stack *stack, const struct place *at);

/* Ends every frame: the thread has ended, or runs a new program. */
void call_stack_clear(struct call_stack *stack);

/* The same where part of the trace is missing. */
void call_stack_lose_track(struct call_stack *stack);

void call_stack_free(struct call_stack *stack);
