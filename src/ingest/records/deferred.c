#include "ingest/records/deferred.h"

#include "ingest/format.h"
#include "ingest/limits.h"

/* A record with a copy of all that it borrowed, since a thread can sleep in the kernel for hours. */
struct held_record {
    struct record record;
    size_t size;
    uint8_t bytes[];
};

static size_t chain_length(const struct record *record)
{
    return record->type == RECORD_SAMPLE ? record->sample.chain.left / sizeof(uint64_t) : 0;
}

static bool awaits_user_part(const struct record *record)
{
    const size_t length = chain_length(record);
    if (length < 2 || cursor_u64_at(record->sample.chain, length - 2) != CHAIN_USER_DEFERRED)
        return false;
    /* Among user frames it is only a number that a broken chain ran into. */
    for (size_t i = 0; i + 3 < length; i++)
        if (cursor_u64_at(record->sample.chain, i) == CHAIN_USER)
            return false;
    return true;
}

static uint8_t *move_bytes(struct cursor *cursor, uint8_t *to)
{
    if (cursor->left)
        memcpy(to, cursor->at, cursor->left);
    cursor->at = to;
    return to + cursor->left;
}

static struct held_record *copy_record(const struct record *record)
{
    size_t size = sizeof(struct held_record);
    if (record->type == RECORD_SAMPLE)
        size += record->sample.chain.left + record->sample.lbr_calls.left + record->sample.branches.left +
                record->sample.regs.left + record->sample.stack.left;
    struct held_record *held = memory_new(1, size);
    held->record = *record;
    held->size = size;
    if (record->type == RECORD_SAMPLE) {
        struct sample_record *sample = &held->record.sample;
        uint8_t *to = move_bytes(&sample->chain, held->bytes);
        to = move_bytes(&sample->lbr_calls, to);
        to = move_bytes(&sample->branches, to);
        to = move_bytes(&sample->regs, to);
        move_bytes(&sample->stack, to);
        sample->repeats_stack = false;
    }
    return held;
}

static void release(struct deferred *deferred, struct waiting_thread *thread)
{
    vector_each (held, &thread->records) {
        deferred->waiting_bytes -= (*held)->size;
        vector_push(&deferred->released, *held);
    }
    vector_free(&thread->records);
}

static struct waiting_thread *find_thread(const struct deferred *deferred, int32_t tid)
{
    const uint32_t at = deferred->threads.count ? table_find(&deferred->threads, &tid, sizeof tid) : NO_ID;
    return at == NO_ID ? NULL : &deferred->threads.items[at];
}

static struct waiting_thread *add_thread(struct deferred *deferred, int32_t tid)
{
    const uint32_t at = table_intern(&deferred->threads, &(struct waiting_thread){tid}, sizeof tid);
    return &deferred->threads.items[at];
}

static void forget_user_part(struct deferred *deferred, struct waiting_thread *thread)
{
    deferred->user_part_bytes -= thread->user_part.count * sizeof(uint64_t);
    vector_free(&thread->user_part);
}

static bool has_user_part(const struct waiting_thread *thread, const struct record *record)
{
    return thread && thread->user_part.count &&
           cursor_u64_at(record->sample.chain, chain_length(record) - 1) == thread->cookie;
}

bool deferred_hold(struct deferred *deferred, const struct record *record)
{
    const bool awaits = awaits_user_part(record);
    struct waiting_thread *thread =
        awaits ? add_thread(deferred, record->tid) : find_thread(deferred, record->tid);
    if (thread && record->type == RECORD_EXIT)
        forget_user_part(deferred, thread);
    if (!thread || (!awaits && !thread->records.count) ||
        (record->type != RECORD_SAMPLE && record->type != RECORD_SWITCH && record->type != RECORD_EXIT))
        return false;

    struct held_record *held = copy_record(record);
    vector_push(&thread->records, held);
    deferred->waiting_bytes += held->size;
    if (record->type == RECORD_EXIT || (thread->records.count == 1 && has_user_part(thread, record)))
        release(deferred, thread);
    else if (deferred->waiting_bytes > LIMIT_DEFERRED_BYTES)
        deferred_give_up(deferred);
    return true;
}

void deferred_complete(struct deferred *deferred, int32_t tid, uint64_t cookie, struct cursor addresses)
{
    if (deferred->user_part_bytes > LIMIT_DEFERRED_BYTES)
        vector_each (other, &deferred->threads)
            forget_user_part(deferred, other);
    struct waiting_thread *thread = add_thread(deferred, tid);
    forget_user_part(deferred, thread);
    thread->cookie = cookie;
    vector_push(&thread->user_part, CHAIN_USER);
    while (addresses.left)
        vector_push(&thread->user_part, cursor_u64(&addresses));
    deferred->user_part_bytes += thread->user_part.count * sizeof(uint64_t);
    release(deferred, thread);
}

void deferred_give_up(struct deferred *deferred)
{
    vector_each (thread, &deferred->threads) {
        release(deferred, thread);
        forget_user_part(deferred, thread);
    }
    table_free(&deferred->threads);
}

static void join_chain(struct deferred *deferred, struct record *record)
{
    const struct waiting_thread *thread = find_thread(deferred, record->tid);
    struct sample_record *sample = &record->sample;
    u64_vector *joined = &deferred->chain;
    sample->was_deferred = has_user_part(thread, record);
    sample->lacks_user_part = !sample->was_deferred;
    joined->count = 0;
    for (size_t left = chain_length(record) - 2; left; left--)
        vector_push(joined, cursor_u64(&sample->chain));
    if (sample->was_deferred)
        vector_append(joined, thread->user_part.items, thread->user_part.count);
    sample->chain =
        cursor_over((struct bytes){(const uint8_t *)joined->items, joined->count * sizeof(uint64_t)}, false);
}

const struct record *deferred_take(struct deferred *deferred)
{
    free(deferred->lent);
    deferred->lent = deferred->released.items[deferred->taken++];
    if (deferred->taken == deferred->released.count)
        deferred->taken = deferred->released.count = 0;
    if (awaits_user_part(&deferred->lent->record))
        join_chain(deferred, &deferred->lent->record);
    return &deferred->lent->record;
}

void deferred_free(struct deferred *deferred)
{
    deferred_give_up(deferred);
    for (size_t i = deferred->taken; i < deferred->released.count; i++)
        free(deferred->released.items[i]);
    free(deferred->lent);
    vector_free(&deferred->released);

    vector_free(&deferred->chain);
}
