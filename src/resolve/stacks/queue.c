#include "resolve/stacks/queue.h"

#include "profile/activity.h"

enum { REMEMBERED_THREADS = 256, LOOKAHEAD = 8 };

/* While the other threads are busy, as they are with symbols at first, a batch grows and reading goes on. */
enum { BATCH_LOCATIONS = 1 << 15, LARGEST_BATCH_LOCATIONS = 1 << 18 };

struct step {
    location_id location;
    stack_id stack;
};

struct batch {
    VECTOR(struct queued_amount) amounts;
    id_vector depths, locations;
};

struct stack_queue {
    struct workers *workers;
    struct batch filling;
    struct task task;
    /* The task's. These are the threads' last stacks, root first: the next will mostly begin the same way. */
    VECTOR(struct step) last_stacks[REMEMBERED_THREADS];
    struct profile *profile;
    struct batch working;
    id_vector kept_totals;
};

struct stack_queue *stack_queue_new(struct profile *profile, struct workers *workers)
{
    struct stack_queue *queue = memory_new(1, sizeof *queue);
    queue->profile = profile;
    queue->workers = workers;
    return queue;
}

static void batch_free(struct batch *batch)
{
    vector_free(&batch->amounts);
    vector_free(&batch->depths);
    vector_free(&batch->locations);
}

void stack_queue_free(struct stack_queue *queue)
{
    if (!queue)
        return;
    task_cancel(queue->workers, &queue->task);
    batch_free(&queue->filling);
    batch_free(&queue->working);
    vector_free(&queue->kept_totals);
    for (size_t i = 0; i < REMEMBERED_THREADS; i++)
        vector_free(&queue->last_stacks[i]);
    free(queue);
}

static stack_id intern(struct stack_queue *queue, thread_id thread, const location_id *leaf_first,
                       size_t depth)
{
    __typeof__(queue->last_stacks[0]) *last = &queue->last_stacks[thread % REMEMBERED_THREADS];
    size_t shared = 0;
    while (shared < MIN(depth, last->count) && last->items[shared].location == leaf_first[depth - 1 - shared])
        shared++;
    last->count = shared;
    stack_id stack = shared ? vector_last(last)->stack : EMPTY_STACK;
    for (size_t i = depth - shared; i-- > 0;) {
        stack = profile_stack(queue->profile, stack, leaf_first[i]);
        vector_push(last, (struct step){leaf_first[i], stack});
    }
    return stack;
}

static void add_amount(struct stack_queue *queue, const struct queued_amount *queued)
{
    const total_id total = profile_add(queue->profile, queued->amount);
    if (queued->is_kept)
        vector_push(&queue->kept_totals, total);
    if (queued->activity != UNTIMED)
        (queued->activity == AT_MOMENT ? activity_add_moment : activity_add_sleep)(
            &queue->profile->activity, total, queued->elapsed_ns, queued->amount.weight);
}

static void add_batch(struct stack_queue *queue, struct batch *batch)
{
    struct queued_amount *all = batch->amounts.items;
    const size_t count = batch->amounts.count;
    for (size_t i = 0, start = 0; i < count; start += batch->depths.items[i++])
        all[i].amount.stack =
            intern(queue, all[i].amount.thread, batch->locations.items + start, batch->depths.items[i]);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count)
            profile_expect(queue->profile, &all[i + LOOKAHEAD].amount);
        add_amount(queue, &all[i]);
    }
    batch->amounts.count = batch->depths.count = batch->locations.count = 0;
}

static void add_working_batch(void *argument)
{
    struct stack_queue *queue = argument;
    add_batch(queue, &queue->working);
}

void stack_queue_add(struct stack_queue *queue, const id_vector *locations, struct queued_amount amount)
{
    struct batch *batch = &queue->filling;
    vector_push(&batch->amounts, amount);
    vector_push(&batch->depths, (uint32_t)locations->count);
    vector_append(&batch->locations, locations->items, locations->count);
    const size_t count = batch->locations.count;
    const bool passed_a_multiple = count % BATCH_LOCATIONS < locations->count;
    if (count < LARGEST_BATCH_LOCATIONS &&
        !(passed_a_multiple && task_is_finished(queue->workers, &queue->task)))
        return;
    task_join(queue->workers, &queue->task);
    const struct batch emptied = queue->working;
    queue->working = *batch;
    *batch = emptied;
    task_start(queue->workers, &queue->task, add_working_batch, queue);
}

void stack_queue_finish(struct stack_queue *queue)
{
    task_join(queue->workers, &queue->task);
    add_batch(queue, &queue->filling);
    for (size_t i = 0; i < queue->kept_totals.count; i++)
        queue->profile->samples.items[i].total = queue->kept_totals.items[i];
}
