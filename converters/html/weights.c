#include "converters/html/weights.h"

#include "profile/activity.h"
#include "profile/labels.h"

/* A tick takes two to five bytes of the page. With fewer buckets than these, a strip would show nothing. */
enum { MOST_TICKS = 750000, FEWEST_BUCKETS = 32 };

static int compare_metrics(const void *left, const void *right, void *own)
{
    const struct series *a = &((const struct metric_weights *)left)->series,
                        *b = &((const struct metric_weights *)right)->series;
    const int order = strcmp(profile_text(a->profile, a->profile->metrics.items[a->metric].name),
                             profile_text(b->profile, b->profile->metrics.items[b->metric].name));
    return order ? order : COMPARE(a->profile != own, b->profile != own);
}

static struct named_thread named_thread(const struct profile *profile, const struct total *total)
{
    const struct thread *thread = &profile->threads.items[total->thread];
    return (struct named_thread){profile,
                                 profile_text(profile, thread->comm),
                                 profile_text(profile, thread->process_name),
                                 thread->pid,
                                 thread->tid,
                                 total->labels};
}

static int compare_labels(const struct named_thread *a, const struct named_thread *b)
{
    const struct label *x = labels_first(a->profile, a->labels), *y = labels_first(b->profile, b->labels);
    for (; x && y; x = labels_first(a->profile, x->rest), y = labels_first(b->profile, y->rest)) {
        int order = strcmp(profile_text(a->profile, x->key), profile_text(b->profile, y->key));
        order = order ? order : strcmp(profile_text(a->profile, x->text), profile_text(b->profile, y->text));
        order = order ? order : COMPARE(x->number, y->number);
        if (order)
            return order;
    }
    return COMPARE(x != NULL, y != NULL);
}

static int compare_threads(const void *left, const void *right)
{
    const struct named_thread *a = left, *b = right;
    int order = strcmp(a->comm, b->comm);
    order = order ? order : COMPARE(a->pid, b->pid);
    order = order ? order : COMPARE(a->tid, b->tid);
    order = order ? order : strcmp(a->process_name, b->process_name);
    return order ? order : compare_labels(a, b);
}

static void list_metrics(struct weights *weights, const struct call_tree *tree)
{
    for (metric_id id = 0; id < tree->profile->metrics.count; id++) {
        const struct series own = {tree->profile, id}, base = series_in(tree->base, own);
        vector_push(&weights->metrics, (struct metric_weights){own});
        if (series_exists(base))
            vector_push(&weights->metrics, (struct metric_weights){base});
    }
    vector_sort_with(&weights->metrics, compare_metrics, tree->profile);
}

int weights_metric_place(const struct weights *weights, struct series series)
{
    vector_each (listed, &weights->metrics)
        if (listed->series.profile == series.profile && listed->series.metric == series.metric)
            return (int)(listed - weights->metrics.items);
    return -1;
}

/* A thread's totals mostly have the labels of the one before, so that is remembered for each thread. */
struct last_seen {
    bool is_set;
    label_set labels;
    uint32_t place;
};

static void list_threads(struct weights *weights, const struct call_tree *tree, const struct profile *profile)
{
    AUTO_FREE struct last_seen *seen = memory_new(profile->threads.count, sizeof *seen);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct named_thread thread = named_thread(profile, &profile->totals.items[id]);
        struct last_seen *last = &seen[profile->totals.items[id].thread];
        if (call_tree_ends(tree, profile)[id] != NO_ID && !(last->is_set && last->labels == thread.labels)) {
            *last = (struct last_seen){true, thread.labels};
            vector_push(&weights->threads, thread);
        }
    }
    vector_sort(&weights->threads, compare_threads);
    const struct named_thread *next = weights->threads.items;
    vector_retain(thread, &weights->threads,
                  ++next == weights->threads.items + weights->threads.count || compare_threads(thread, next));
}

static uint32_t thread_place(const struct weights *weights, struct named_thread thread,
                             struct last_seen *last)
{
    if (!last->is_set || last->labels != thread.labels) {
        const struct named_thread *listed =
            bsearch(&thread, weights->threads.items, weights->threads.count, sizeof thread, compare_threads);
        *last = (struct last_seen){true, thread.labels, (uint32_t)(listed - weights->threads.items)};
    }
    return last->place;
}

static void add_cells(struct weights *weights, const struct call_tree *tree, const struct profile *profile)
{
    AUTO_FREE struct last_seen *seen = memory_new(profile->threads.count, sizeof *seen);
    AUTO_FREE uint32_t *metrics = memory_new(profile->metrics.count, sizeof *metrics);
    for (uint32_t place = 0; place < weights->metrics.count; place++)
        if (weights->metrics.items[place].series.profile == profile)
            metrics[weights->metrics.items[place].series.metric] = place;

    AUTO_FREE uint32_t *rows = memory_new(profile->totals.count, sizeof *rows);
    const node_id *ends = call_tree_ends(tree, profile);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        if (ends[id] == NO_ID)
            continue;
        cell_vector *cells = &weights->metrics.items[metrics[total->metric]].rows;
        rows[id] = (uint32_t)cells->count;
        const uint32_t thread = thread_place(weights, named_thread(profile, total), &seen[total->thread]);
        vector_push(cells, (struct cell){thread, ends[id], total->samples, total->weight});
    }
    if (profile != tree->profile)
        return;
    vector_each (tick, &profile->activity.ticks) {
        cell_vector *cells =
            &weights->metrics.items[metrics[profile->totals.items[tick->total].metric]].ticks;
        vector_push(cells, (struct cell){tick->bucket, rows[tick->total], tick->samples, tick->weight});
    }
}

static void settle(struct metric_weights *metric)
{
    AUTO_FREE uint32_t *places = memory_new(metric->rows.count, sizeof *places);
    cells_settle(&metric->rows, places);
    vector_each (tick, &metric->ticks)
        tick->item = places[tick->item];
    cells_settle(&metric->ticks, NULL);
}

static bool should_coarsen(const struct weights *weights)
{
    size_t ticks = 0, last_bucket = 0;
    vector_each (metric, &weights->metrics) {
        ticks += metric->ticks.count;
        last_bucket = MAX(last_bucket, metric->ticks.count ? vector_last(&metric->ticks)->group : 0);
    }
    return ticks > MOST_TICKS && last_bucket / 2 >= FEWEST_BUCKETS;
}

static void coarsen(struct weights *weights)
{
    weights->bucket_ns *= 2;
    vector_each (metric, &weights->metrics) {
        vector_each (tick, &metric->ticks)
            tick->group /= 2;
        cells_settle(&metric->ticks, NULL);
    }
}

struct weights weights_collect(const struct call_tree *tree)
{
    struct weights weights = {.bucket_ns = activity_bucket_ns(&tree->profile->activity)};
    list_metrics(&weights, tree);
    list_threads(&weights, tree, tree->profile);
    if (tree->base) {
        list_threads(&weights, tree, tree->base);
        add_cells(&weights, tree, tree->base);
    }
    add_cells(&weights, tree, tree->profile);
    vector_each (metric, &weights.metrics)
        settle(metric);
    while (should_coarsen(&weights))
        coarsen(&weights);
    return weights;
}

void weights_free(struct weights *weights)
{
    vector_each (metric, &weights->metrics) {
        vector_free(&metric->rows);
        vector_free(&metric->ticks);
    }
    vector_free(&weights->metrics);
    vector_free(&weights->threads);
}

void weights_pack(const struct weights *weights, struct packed *packed)
{
    vector_each (metric, &weights->metrics) {
        cells_pack(&metric->rows, packed);
        cells_pack(&metric->ticks, packed);
    }
}
