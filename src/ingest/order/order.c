#include "ingest/order/order.h"

#include "ingest/records/decode.h"

/* A large record holds a copy of a stack, of which little is read. */
enum { LARGE_RECORD_BYTES = 2048 };

static bool precedes(const struct run *a, const struct run *b)
{
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->sequence < b->sequence;
}

static void close_run(struct order *order)
{
    if (!order->growing.chunk)
        return;
    vector_push(&order->heap, order->growing);
    struct run *runs = order->heap.items;
    size_t at = order->heap.count - 1;
    for (; at > 0 && precedes(&order->growing, &runs[(at - 1) / 2]); at = (at - 1) / 2)
        runs[at] = runs[(at - 1) / 2];
    runs[at] = order->growing;
    order->growing.chunk = NULL;
}

/* Puts the run in place of the heap's top. */
ALWAYS_INLINE void replace_top(struct order *order, struct run run)
{
    struct run *runs = order->heap.items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < order->heap.count; at = child) {
        child += child + 1 < order->heap.count && precedes(&runs[child + 1], &runs[child]);
        if (!precedes(&runs[child], &run))
            break;
        runs[at] = runs[child];
    }
    runs[at] = run;
}

/* A short way for nearly all records: the time of a whole sample, if it lies where all do. Else 0. */
ALWAYS_INLINE uint64_t plain_sample_time(const struct catalog *catalog, struct bytes records, size_t *size)
{
    struct perf_event_header header;
    uint64_t time_ns;
    if (!catalog->sample_time_at || records.size < sizeof header)
        return 0;
    memcpy(&header, records.data, sizeof header);
    if (header.type != PERF_RECORD_SAMPLE || header.size > records.size ||
        header.size < catalog->sample_time_at + sizeof time_ns)
        return 0;
    memcpy(&time_ns, records.data + catalog->sample_time_at, sizeof time_ns);
    *size = header.size;
    return time_ns == UINT64_MAX ? 0 : time_ns;
}

/* The compiler would drop the call of a function that only prefetches. */
ALWAYS_INLINE void prefetch_lines(struct bytes bytes, size_t offset, size_t lines)
{
    if (offset + lines * CACHE_LINE_BYTES > bytes.size)
        return;
#pragma GCC unroll 8
    for (size_t line = 0; line < lines; line++)
        __builtin_prefetch(bytes.data + offset + line * CACHE_LINE_BYTES);
}

void order_add(struct order *order, const struct stored_record *record, uint64_t time_ns)
{
    struct run *run = &order->growing;
    if (run->chunk == record->chunk && run->records.data + run->records.size == record->bytes.data &&
        time_ns >= order->growing_end_ns) {
        run->records.size += record->bytes.size;
    } else {
        close_run(order);
        *run = (struct run){time_ns, order->runs_started++, record->bytes, chunk_hold(record->chunk)};
    }
    order->growing_end_ns = time_ns;
}

size_t order_add_samples(struct order *order, struct bytes following)
{
    enum { RECORDS_AHEAD = 16, BYTES_AHEAD = 4096 };
    struct run *run = &order->growing;
    if (run->records.data + run->records.size != following.data)
        return 0;
    struct bytes rest = following;
    size_t size = 0, fetched = 0;
    uint64_t end_ns = order->growing_end_ns;
    for (uint64_t time_ns; (time_ns = plain_sample_time(order->catalog, rest, &size)) >= end_ns;
         end_ns = time_ns) {
        /* Reading only headers, we jump too far for the processor to see the next ones coming. */
        const size_t wanted = MIN(following.size - rest.size + BYTES_AHEAD, following.size);
        if (size > LARGE_RECORD_BYTES)
            prefetch_lines(rest, RECORDS_AHEAD * size, 1);
        else
            for (; fetched < wanted; fetched += CACHE_LINE_BYTES)
                __builtin_prefetch(following.data + fetched);
        rest = (struct bytes){rest.data + size, rest.size - size};
    }
    order->growing_end_ns = end_ns;
    run->records.size += following.size - rest.size;
    return following.size - rest.size;
}

/* Moves the earliest run past its first record, which is not its last. */
ALWAYS_INLINE void advance_top(struct order *order, size_t size)
{
    enum { RECORDS_AHEAD = 4, BYTES_AHEAD = 512 };
    struct run run = order->heap.items[0];
    run.records = (struct bytes){run.records.data + size, run.records.size - size};
    /* A round is larger than the cache, so these bytes have left it since they were sorted. */
    if (size > LARGE_RECORD_BYTES)
        prefetch_lines(run.records, RECORDS_AHEAD * size - CACHE_LINE_BYTES, 6);
    else
        prefetch_lines(run.records, BYTES_AHEAD, 3);
    uint64_t next_ns = plain_sample_time(order->catalog, run.records, &size);
    next_ns = next_ns ? next_ns : decode_time(order->catalog, run.records);
    run.time_ns = MAX(run.time_ns, next_ns);
    replace_top(order, run);
}

static struct bytes earliest_record(const struct order *order)
{
    const struct bytes records = order->heap.items[0].records;
    return (struct bytes){records.data,
                          RECORD_HEADER_BYTES + raw_record_at(records, order->catalog->swap).body.left};
}

bool order_take(struct order *order, uint64_t until_ns, struct stored_record *record)
{
    close_run(order);
    const struct run *top = order->heap.items;
    if (order->heap.count == 0 || top->time_ns > until_ns)
        return false;
    *record = (struct stored_record){earliest_record(order), top->chunk};
    if (record->bytes.size < top->records.size) {
        advance_top(order, record->bytes.size);
    } else {
        chunk_release(order->lent);
        order->lent = top->chunk;
        order->heap.count--;
        replace_top(order, order->heap.items[order->heap.count]);
    }
    return true;
}

size_t order_take_plain(struct order *order, uint64_t until_ns, struct record *samples, size_t most)
{
    close_run(order);
    const struct run *top = order->heap.items;
    size_t count = 0;
    for (; order->heap.count && count < most && top->time_ns <= until_ns; count++) {
        const size_t size = decode_plain_sample(order->catalog, top->records, &samples[count]);
        /* The end of a run would let go of a chunk. */
        if (!size || size == top->records.size)
            break;
        advance_top(order, size);
    }
    return count;
}

void order_free(struct order *order)
{
    chunk_release(order->growing.chunk);
    chunk_release(order->lent);
    vector_each (run, &order->heap)
        chunk_release(run->chunk);
    vector_free(&order->heap);
}
