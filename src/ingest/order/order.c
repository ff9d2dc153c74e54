#include "ingest/order/order.h"

#include "ingest/records/decode.h"

enum { PREFETCH_RECORDS = 8, PREFETCH_BYTES = 512, CACHE_LINE_BYTES = 64 };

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
    struct run *run = &order->growing;
    if (run->records.data + run->records.size != following.data)
        return 0;
    struct bytes rest = following;
    size_t size = 0;
    for (uint64_t time_ns;
         (time_ns = plain_sample_time(order->catalog, rest, &size)) >= order->growing_end_ns;) {
        /* Reading only headers, we jump too far for the processor to see the next ones coming. */
        __builtin_prefetch(rest.data + MIN(PREFETCH_RECORDS * size, rest.size));
        rest = (struct bytes){rest.data + size, rest.size - size};
        order->growing_end_ns = time_ns;
    }
    run->records.size += following.size - rest.size;
    return following.size - rest.size;
}

bool order_take(struct order *order, uint64_t until_ns, struct stored_record *record)
{
    close_run(order);
    if (order->heap.count == 0 || order->heap.items[0].time_ns > until_ns)
        return false;

    struct run run = order->heap.items[0];
    struct cursor header = {run.records.data + offsetof(struct perf_event_header, size), sizeof(uint16_t),
                            order->catalog->swap};
    size_t size = cursor_u16(&header);
    *record = (struct stored_record){{run.records.data, size}, run.chunk};
    run.records = (struct bytes){run.records.data + size, run.records.size - size};
    if (run.records.size) {
        /* A round is larger than the cache, so these bytes have left it since they were sorted. */
        __builtin_prefetch(run.records.data + MIN(PREFETCH_BYTES, run.records.size));
        __builtin_prefetch(run.records.data + MIN(PREFETCH_BYTES + CACHE_LINE_BYTES, run.records.size));
        uint64_t next_ns = plain_sample_time(order->catalog, run.records, &size);
        next_ns = next_ns ? next_ns : decode_time(order->catalog, run.records);
        run.time_ns = MAX(run.time_ns, next_ns);
    } else {
        chunk_release(order->lent);
        order->lent = run.chunk;
        run = order->heap.items[--order->heap.count];
    }
    replace_top(order, run);
    return true;
}

void order_free(struct order *order)
{
    chunk_release(order->growing.chunk);
    chunk_release(order->lent);
    vector_each (run, &order->heap)
        chunk_release(run->chunk);
    vector_free(&order->heap);
}
