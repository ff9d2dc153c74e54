#include "base/workers.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include "base/vector.h"

/* Demangling and DWARF walks recurse, and the default size follows a limit that users can lower. */
enum { THREAD_STACK_BYTES = 8 << 20 };

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t queued, finished;
    struct task queue; /* the head of a ring */
    VECTOR(pthread_t) threads;
    unsigned jobs, queued_tasks, running_threads;
    bool closing;
};

static void unqueue(struct workers *workers, struct task *task)
{
    workers->queued_tasks--;
    task->previous->next = task->next;
    task->next->previous = task->previous;
    task->state = TASK_IDLE;
}

/* Called, and returns, with the lock held. */
static void run_queued(struct workers *workers, struct task *task)
{
    unqueue(workers, task);
    task->state = TASK_RUNNING;
    pthread_mutex_unlock(&workers->lock);
    task->run(task->argument);
    shortage_check();
    pthread_mutex_lock(&workers->lock);
    task->state = TASK_IDLE;
    pthread_cond_broadcast(&workers->finished);
}

static void *thread_main(void *argument)
{
    struct workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->closing) {
        if (workers->queue.next != &workers->queue) {
            workers->running_threads++;
            run_queued(workers, workers->queue.next);
            workers->running_threads--;
        } else {
            pthread_cond_wait(&workers->queued, &workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* Failing to get a thread only costs speed. */
static void add_thread(struct workers *workers)
{
    pthread_attr_t attributes;
    pthread_t thread;
    shortage_check();
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    /* Signals from outside are left to the first thread, which can then hold them off while it commits its
     * outputs. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const bool is_made = pthread_create(&thread, &attributes, thread_main, workers) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is_made)
        vector_push(&workers->threads, thread);
    pthread_attr_destroy(&attributes);
    errno = 0;
}

struct workers *workers_new(unsigned jobs)
{
    struct workers *workers = memory_new(1, sizeof *workers);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->queued, NULL);
    pthread_cond_init(&workers->finished, NULL);
    workers->queue.previous = workers->queue.next = &workers->queue;
    workers->jobs = jobs;
    return workers;
}

void workers_free(struct workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_cond_broadcast(&workers->queued);
    pthread_mutex_unlock(&workers->lock);
    vector_each (thread, &workers->threads)
        pthread_join(*thread, NULL);
    vector_free(&workers->threads);
    free(workers);
}

unsigned workers_jobs(const struct workers *workers)
{
    return workers ? workers->jobs : 1;
}

void task_start(struct workers *workers, struct task *task, void (*run)(void *), void *argument)
{
    if (!workers) {
        run(argument);
        return;
    }
    pthread_mutex_lock(&workers->lock);
    *task = (struct task){run, argument, workers->queue.previous, &workers->queue, TASK_QUEUED};
    task->previous->next = task;
    workers->queue.previous = task;
    /* A thread that has been woken is still idle for a while, but it is spoken for by an earlier task. */
    const size_t idle_threads = workers->threads.count - workers->running_threads;
    if (++workers->queued_tasks > idle_threads && workers->threads.count + 1 < workers->jobs)
        add_thread(workers);
    else if (workers->queued_tasks > idle_threads)
        pthread_cond_broadcast(&workers->finished); /* whoever sleeps in task_wait can lend a hand */
    pthread_cond_signal(&workers->queued);
    pthread_mutex_unlock(&workers->lock);
}

static void finish(struct workers *workers, struct task *task, bool helps_others)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    while (task->state != TASK_IDLE) {
        if (task->state == TASK_QUEUED)
            run_queued(workers, task);
        else if (helps_others && workers->queue.next != &workers->queue)
            run_queued(workers, workers->queue.next);
        else
            pthread_cond_wait(&workers->finished, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
}

void task_wait(struct workers *workers, struct task *task)
{
    finish(workers, task, true);
}

void task_join(struct workers *workers, struct task *task)
{
    finish(workers, task, false);
}

bool task_take(struct workers *workers, struct task *task)
{
    if (!workers)
        return false;
    pthread_mutex_lock(&workers->lock);
    const bool is_queued = task->state == TASK_QUEUED;
    if (is_queued)
        run_queued(workers, task);
    pthread_mutex_unlock(&workers->lock);
    return is_queued;
}

void task_cancel(struct workers *workers, struct task *task)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    if (task->state == TASK_QUEUED)
        unqueue(workers, task);
    while (task->state != TASK_IDLE)
        pthread_cond_wait(&workers->finished, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}
