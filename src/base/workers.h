/*
 * A pool of threads that run tasks in the order of their start.
 *
 * Whoever waits for a task lends a hand, so with one job there is no thread and each task runs when it is
 * waited for. With NULL for the pool, a task runs as it is started. Results must therefore never depend on
 * when or where a task ran.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct workers;

/* Lives in its owner's memory, which must stay in place until task_wait or task_cancel returns. */
struct task {
    void (*run)(void *argument);
    void *argument;
    struct task *previous, *next;
    enum { TASK_IDLE, TASK_QUEUED, TASK_RUNNING } state;
};

/* `jobs` counts the calling thread. */
struct workers *workers_new(unsigned jobs);
void workers_free(struct workers *workers);
unsigned workers_jobs(const struct workers *workers);

void task_start(struct workers *workers, struct task *task, void (*run)(void *), void *argument);

/* Both return at once for a task that is finished or zeroed. Cancelling still waits for one that has begun.
 */
void task_wait(struct workers *workers, struct task *task);
void task_cancel(struct workers *workers, struct task *task);

/* Runs it here and now, unless it has begun elsewhere. Says whether it did. */
bool task_take(struct workers *workers, struct task *task);

/* Waits without taking on other tasks, which could take far longer than this one. */
void task_join(struct workers *workers, struct task *task);
