#include "binary/jit/history.h"

#include "base/sort.h"

/* Node 1 is the root, the children of node n are 2n and 2n + 1, and piece i is node `cuts.count + i`. */

enum { MOST_NODES_PER_RANGE = 2 * 64 };

bool jit_history_add(struct jit_history *history, struct jit_range range)
{
    if (range.start < range.end)
        vector_push(&history->ranges, range);
    return range.start <= range.end;
}

static void cut_memory(struct jit_history *history)
{
    u64_vector *cuts = &history->cuts;
    vector_each (range, &history->ranges) {
        vector_push(cuts, range->start);
        vector_push(cuts, range->end);
    }
    vector_sort_by_key(cuts);
    size_t kept = 0;
    vector_each (cut, cuts)
        if (kept == 0 || *cut != cuts->items[kept - 1])
            cuts->items[kept++] = *cut;
    cuts->count = kept;
}

/* The address must not lie below the first cut. */
static size_t leaf_at(const struct jit_history *history, uint64_t address)
{
    return history->cuts.count + vector_rank(&history->cuts, address) - 1;
}

static size_t covering_nodes(const struct jit_history *history, const struct jit_range *range, size_t *nodes)
{
    size_t count = 0;
    for (size_t low = leaf_at(history, range->start), high = leaf_at(history, range->end); low < high;
         low /= 2, high /= 2) {
        if (low % 2)
            nodes[count++] = low++;
        if (high % 2)
            nodes[count++] = --high;
    }
    return count;
}

/* Orders ranges by time, and then by when they were added. */
static int compare_age(const void *a, const void *b, void *ranges)
{
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    const int by_time =
        compare_leading_u64((struct jit_range *)ranges + left, (struct jit_range *)ranges + right);
    return by_time ? by_time : COMPARE(left, right);
}

void jit_history_seal(struct jit_history *history)
{
    cut_memory(history);
    vector_extend(&history->list_ends, 2 * history->cuts.count);

    size_t nodes[MOST_NODES_PER_RANGE];
    AUTO_FREE id_vector oldest_first = {0};
    for (uint32_t id = 0; id < history->ranges.count; id++) {
        vector_push(&oldest_first, id);
        for (size_t i = covering_nodes(history, &history->ranges.items[id], nodes); i-- > 0;)
            history->list_ends.items[nodes[i]]++;
    }
    vector_sort_with(&oldest_first, compare_age, history->ranges.items);

    /* Each count becomes the start of its list, and filling the list moves that to its end. */
    size_t total = 0;
    vector_each (end, &history->list_ends) {
        const size_t count = *end;
        *end = total;
        total += count;
    }
    vector_extend(&history->lists, total);
    vector_each (id, &oldest_first)
        for (size_t i = covering_nodes(history, &history->ranges.items[*id], nodes); i-- > 0;)
            history->lists.items[history->list_ends.items[nodes[i]]++] = *id;
}

void jit_history_free(struct jit_history *history)
{
    vector_free(&history->ranges);
    vector_free(&history->cuts);
    vector_free(&history->list_ends);
    vector_free(&history->lists);
    vector_free(&history->first_changes);
}

/* Where the ranges that came after `time` begin, in the part of `lists` from `low` to `high`. */
static size_t first_after(const struct jit_history *history, size_t low, size_t high, uint64_t time)
{
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (history->ranges.items[history->lists.items[middle]].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct jit_match jit_history_find(const struct jit_history *history, uint64_t address, uint64_t time)
{
    struct jit_match match = {0};
    if (history->cuts.count == 0 || address < history->cuts.items[0])
        return match;
    const uint32_t *latest = NULL;
    for (size_t node = leaf_at(history, address); node > 0; node /= 2) {
        const size_t first = history->list_ends.items[node - 1];
        const size_t end = first_after(history, first, history->list_ends.items[node], time);
        if (end == first)
            continue;
        match.count += end - first;
        const uint32_t *candidate = &history->lists.items[end - 1];
        if (!latest || compare_age(candidate, latest, history->ranges.items) > 0)
            latest = candidate;
    }
    match.latest = latest ? &history->ranges.items[*latest] : NULL;
    return match;
}

static uint64_t value_listed(const struct jit_history *history, size_t at)
{
    return history->ranges.items[history->lists.items[at]].value;
}

const struct jit_range *jit_history_first_unlike(struct jit_history *history, uint64_t address,
                                                 uint64_t value)
{
    vector_extend(&history->first_changes, history->list_ends.count);
    const uint32_t *oldest = NULL;
    for (size_t node = leaf_at(history, address); node > 0; node /= 2) {
        size_t at = history->list_ends.items[node - 1];
        const size_t end = history->list_ends.items[node];
        if (at < end && value_listed(history, at) == value) {
            at = MAX(at, history->first_changes.items[node]);
            while (at < end && value_listed(history, at) == value)
                at++;
            history->first_changes.items[node] = at;
        }
        if (at < end &&
            (!oldest || compare_age(&history->lists.items[at], oldest, history->ranges.items) < 0))
            oldest = &history->lists.items[at];
    }
    return oldest ? &history->ranges.items[*oldest] : NULL;
}
