#include "converters/html/weights.h"

static int compare_metrics(const void *left, const void *right, void *own)
{
    const struct series *a = left, *b = right;
    const int order = strcmp(profile_text(a->profile, a->profile->metrics.items[a->metric].name),
                             profile_text(b->profile, b->profile->metrics.items[b->metric].name));
    return order ? order : COMPARE(a->profile != own, b->profile != own);
}

static struct named_thread named_thread(const struct profile *profile, thread_id id)
{
    const struct thread *thread = &profile->threads.items[id];
    return (struct named_thread){profile_text(profile, thread->comm),
                                 profile_text(profile, thread->process_name), thread->pid, thread->tid};
}

static int compare_threads(const void *left, const void *right)
{
    const struct named_thread *a = left, *b = right;
    int order = strcmp(a->comm, b->comm);
    order = order ? order : COMPARE(a->pid, b->pid);
    order = order ? order : COMPARE(a->tid, b->tid);
    return order ? order : strcmp(a->process_name, b->process_name);
}

static int compare_rows(const void *left, const void *right)
{
    const struct weight_row *a = left, *b = right;
    int order = COMPARE(a->metric, b->metric);
    order = order ? order : COMPARE(a->thread, b->thread);
    return order ? order : COMPARE(a->node, b->node);
}

static void list_metrics(struct weights *weights, const struct call_tree *tree)
{
    for (metric_id id = 0; id < tree->profile->metrics.count; id++) {
        const struct series own = {tree->profile, id}, base = series_in(tree->base, own);
        vector_push(&weights->metrics, own);
        if (series_exists(base))
            vector_push(&weights->metrics, base);
    }
    vector_sort_with(&weights->metrics, compare_metrics, tree->profile);
}

int weights_metric_place(const struct weights *weights, struct series series)
{
    vector_each (listed, &weights->metrics)
        if (listed->profile == series.profile && listed->metric == series.metric)
            return (int)(listed - weights->metrics.items);
    return -1;
}

static void list_threads(struct weights *weights, const struct call_tree *tree, const struct profile *profile)
{
    AUTO_FREE bool *is_listed = memory_new(profile->threads.count, sizeof *is_listed);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const thread_id thread = profile->totals.items[id].thread;
        if (!is_listed[thread] && call_tree_ends(tree, profile)[id] != NO_ID) {
            is_listed[thread] = true;
            vector_push(&weights->threads, named_thread(profile, thread));
        }
    }
    vector_sort(&weights->threads, compare_threads);
    /* The page knows no labels, and the two sides of a comparison may share a thread. */
    const struct named_thread *next = weights->threads.items;
    vector_retain(thread, &weights->threads,
                  ++next == weights->threads.items + weights->threads.count || compare_threads(thread, next));
}

static void add_rows(struct weights *weights, const struct call_tree *tree, const struct profile *profile)
{
    AUTO_FREE uint32_t *metrics = memory_new(profile->metrics.count, sizeof *metrics);
    for (uint32_t place = 0; place < weights->metrics.count; place++)
        if (weights->metrics.items[place].profile == profile)
            metrics[weights->metrics.items[place].metric] = place;
    AUTO_FREE uint32_t *threads = memory_new(profile->threads.count, sizeof *threads);
    for (thread_id id = 0; id < profile->threads.count && weights->threads.count; id++) {
        const struct named_thread wanted = named_thread(profile, id);
        const struct named_thread *listed =
            bsearch(&wanted, weights->threads.items, weights->threads.count, sizeof wanted, compare_threads);
        threads[id] = listed ? (uint32_t)(listed - weights->threads.items) : NO_ID;
    }
    const node_id *ends = call_tree_ends(tree, profile);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        if (ends[id] != NO_ID)
            vector_push(&weights->rows, (struct weight_row){metrics[total->metric], threads[total->thread],
                                                            ends[id], total->samples, total->weight});
    }
}

static void merge_equal_rows(struct weights *weights)
{
    size_t count = 0;
    vector_each (row, &weights->rows) {
        struct weight_row *last = count ? &weights->rows.items[count - 1] : NULL;
        if (last && compare_rows(last, row) == 0) {
            last->samples = weight_add(last->samples, row->samples);
            last->weight = weight_add(last->weight, row->weight);
        } else {
            weights->rows.items[count++] = *row;
        }
    }
    weights->rows.count = count;
}

struct weights weights_collect(const struct call_tree *tree)
{
    struct weights weights = {0};
    list_metrics(&weights, tree);
    list_threads(&weights, tree, tree->profile);
    if (tree->base) {
        list_threads(&weights, tree, tree->base);
        add_rows(&weights, tree, tree->base);
    }
    add_rows(&weights, tree, tree->profile);
    vector_sort(&weights.rows, compare_rows);
    merge_equal_rows(&weights);
    return weights;
}

void weights_free(struct weights *weights)
{
    vector_free(&weights->metrics);
    vector_free(&weights->threads);
    vector_free(&weights->rows);
}

/* The weight of one sample, if it is the same throughout, as with clocks and fixed periods; else 0. */
static uint64_t common_period(const struct weight_row *rows, size_t count)
{
    const uint64_t period = rows->samples ? rows->weight / rows->samples : 0;
    for (const struct weight_row *row = rows; row < rows + count; row++) {
        uint64_t weight;
        if (__builtin_mul_overflow(row->samples, period, &weight) || weight != row->weight)
            return 0;
    }
    return period;
}

/* Column by column, because like numbers deflate well together. */
static void pack_series(const struct weight_row *rows, size_t count, struct packed *packed)
{
    const uint64_t period = common_period(rows, count);
    packed_add(packed, rows->metric);
    packed_add(packed, rows->thread);
    packed_add(packed, count);
    packed_add(packed, period);
    for (size_t index = 0; index < count; index++)
        packed_add(packed, rows[index].node - (index ? rows[index - 1].node : ROOT_NODE));
    for (size_t index = 0; index < count; index++)
        packed_add(packed, rows[index].samples);
    for (size_t index = 0; index < count && !period; index++)
        packed_add(packed, rows[index].weight);
}

void weights_pack(const struct weights *weights, struct packed *packed)
{
    const struct weight_row *rows = weights->rows.items;
    for (size_t first = 0, end = 0; first < weights->rows.count; first = end) {
        while (end < weights->rows.count && rows[end].metric == rows[first].metric &&
               rows[end].thread == rows[first].thread)
            end++;
        pack_series(rows + first, end - first, packed);
    }
}
