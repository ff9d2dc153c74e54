/*
 * The threads of running processes that are asleep as a recording begins. perf sees a thread only when it
 * leaves a CPU, which one in a deadlock never does again. So we read their stacks ourselves, stopping
 * nothing.
 */
#pragma once

#include "base/vector.h"

struct sleeping_thread {
    uint32_t pid, tid;
    uint64_t switches; /* how often it had left a CPU when it was listed */
    uint64_t stack_pointer, pc;
    bool is_32_bit;
};
typedef VECTOR(struct sleeping_thread) sleeping_thread_vector;

/* Every thread of these processes, asleep or not. The caller frees them. */
sleeping_thread_vector sleepers_list(const id_vector *pids);

/*
 * Fills in its registers, and gives how many bytes of its stack it put in `stack`. 0 if the thread has run
 * since it was listed, or if we lack a debugger's right to it.
 */
size_t sleepers_read(struct sleeping_thread *thread, void *stack, size_t size);
