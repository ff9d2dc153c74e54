/*
 * Who ran where, under what name and with what mapped, at any time of a recording.
 *
 * A hardware trace holds only addresses and times, and its pieces arrive long after the records that give
 * them meaning. So those are kept as a history, and the trace is decoded at the end.
 */
#pragma once

#include "resolve/machine/machine.h"
#include "trace/call_stack.h"

/* In all histories, an entry holds from its time until the next one's. */
struct thread_state {
    uint64_t since_ns;
    thread_id profile_id;
    int32_t pid;
    uint32_t
        life; /* rises with each fork or exec, which begins a new stack; 0 if it ran before the recording */
};

struct traced_thread {
    VECTOR(struct thread_state) history;
    struct call_stack stack;
    uint32_t stack_life;
    uint64_t blind_from_ns, blind_until_ns; /* it ran between these while trace was lost; else 0 */
};

struct process_state {
    uint64_t since_ns;
    struct address_space space;
};

struct cpu_state {
    uint64_t since_ns;
    int32_t tid;
};

struct thread_history {
    int32_t tid;
    struct traced_thread *thread;
};

struct process_history {
    int32_t pid;
    VECTOR(struct process_state) states;
};

struct cpu_history {
    int32_t cpu;
    VECTOR(struct cpu_state) states;
};

/* Zero but for `machine`, it is empty. */
struct chronicle {
    struct machine *machine;
    TABLE(struct thread_history) threads;
    TABLE(struct process_history) processes;
    TABLE(struct cpu_history) cpus;
};

/* Call it for every record, after the machine has taken the record in. */
void chronicle_note(struct chronicle *chronicle, const struct record *record);
void chronicle_free(struct chronicle *chronicle);

/* Whose trace a stream is: a CPU's, or else a thread's. */
struct trace_owner {
    int32_t cpu, tid;
};

/* Valid until the next chronicle_note. */
struct trace_context {
    struct traced_thread *thread;
    struct thread_state state;
    const struct address_space *space;
    uint64_t space_until_ns;
};

/* A time of 0 is unknown, and stands for the end of the recording. */
struct trace_context chronicle_context(struct chronicle *chronicle, struct trace_owner owner,
                                       uint64_t time_ns);

/* Marks the threads that a stream would have shown between two times. */
void chronicle_mark_blind(struct chronicle *chronicle, struct trace_owner owner, uint64_t from_ns,
                          uint64_t until_ns);
