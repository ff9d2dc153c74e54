#include "ingest/order/order.h"

#include "ingest/records/decode.h"

enum { PREFETCH_BYTES = 512, CACHE_LINE_BYTES = 64 };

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

static void sink_top(struct order *order)
{
    struct run *runs = order->heap.items;
    for (size_t at = 0, child; (child = 2 * at + 1) < order->heap.count; at = child) {
        child += child + 1 < order->heap.count && precedes(&runs[child + 1], &runs[child]);
        if (!precedes(&runs[child], &runs[at]))
            break;
        const struct run parent = runs[at];
        runs[at] = runs[child];
        runs[child] = parent;
    }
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

bool order_take(struct order *order, uint64_t until_ns, struct stored_record *record)
{
    close_run(order);
    struct run *run = order->heap.items;
    if (order->heap.count == 0 || run->time_ns > until_ns)
        return false;

    struct cursor rest = cursor_over(run->records, order->catalog->swap);
    raw_record_take(&rest);
    *record = (struct stored_record){{run->records.data, run->records.size - rest.left}, run->chunk};
    if (rest.left) {
        run->records = (struct bytes){rest.at, rest.left};
        /* A round is larger than the cache, so these bytes have left it since they were sorted. */
        __builtin_prefetch(rest.at + MIN(PREFETCH_BYTES, rest.left));
        __builtin_prefetch(rest.at + MIN(PREFETCH_BYTES + CACHE_LINE_BYTES, rest.left));
        const uint64_t next_ns = decode_time(order->catalog, run->records);
        run->time_ns = MAX(run->time_ns, next_ns);
    } else {
        chunk_release(order->lent);
        order->lent = run->chunk;
        *run = order->heap.items[--order->heap.count];
    }
    sink_top(order);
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
