#include "converters/html/weights.h"

static int compare_metrics(const void *left, const void *right, void *context)
{
    const struct profile *profile = context;
    const struct metric *a = &profile->metrics.items[*(const metric_id *)left];
    const struct metric *b = &profile->metrics.items[*(const metric_id *)right];
    const int order = strcmp(profile_text(profile, a->name), profile_text(profile, b->name));
    return order ? order : COMPARE(a->is_base, b->is_base);
}

static int compare_threads(const void *left, const void *right, void *context)
{
    const struct profile *profile = context;
    const struct thread *a = &profile->threads.items[*(const thread_id *)left];
    const struct thread *b = &profile->threads.items[*(const thread_id *)right];
    int order = strcmp(profile_text(profile, a->comm), profile_text(profile, b->comm));
    order = order ? order : COMPARE(a->pid, b->pid);
    order = order ? order : COMPARE(a->tid, b->tid);
    return order ? order
                 : strcmp(profile_text(profile, a->process_name), profile_text(profile, b->process_name));
}

static int compare_rows(const void *left, const void *right)
{
    const struct weight_row *a = left, *b = right;
    int order = COMPARE(a->metric, b->metric);
    order = order ? order : COMPARE(a->thread, b->thread);
    return order ? order : COMPARE(a->node, b->node);
}

static void number_ranks(struct ranking *ranking, size_t id_count)
{
    ranking->rank_of_id = memory_new(id_count, sizeof *ranking->rank_of_id);
    memset(ranking->rank_of_id, 0xff, id_count * sizeof *ranking->rank_of_id);
    for (uint32_t rank = 0; rank < ranking->ids.count; rank++)
        ranking->rank_of_id[ranking->ids.items[rank]] = rank;
}

static struct ranking rank_metrics(const struct profile *profile)
{
    struct ranking ranking = {0};
    for (metric_id id = 0; id < profile->metrics.count; id++)
        vector_push(&ranking.ids, id);
    vector_sort_with(&ranking.ids, compare_metrics, profile);
    number_ranks(&ranking, profile->metrics.count);
    return ranking;
}

static struct ranking rank_threads(const struct profile *profile)
{
    AUTO_FREE bool *used = memory_new(profile->threads.count, sizeof *used);
    struct ranking ranking = {0};
    vector_each (total, &profile->totals) {
        if (!used[total->thread])
            vector_push(&ranking.ids, total->thread);
        used[total->thread] = true;
    }
    vector_sort_with(&ranking.ids, compare_threads, profile);
    number_ranks(&ranking, profile->threads.count);
    return ranking;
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
    const struct profile *profile = tree->profile;
    struct weights weights = {.metrics = rank_metrics(profile), .threads = rank_threads(profile)};
    vector_reserve(&weights.rows, profile->totals.count);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        vector_push(&weights.rows, (struct weight_row){
                                       .metric = weights.metrics.rank_of_id[total->metric],
                                       .thread = weights.threads.rank_of_id[total->thread],
                                       .node = tree->node_of_total[id],
                                       .samples = total->samples,
                                       .weight = total->weight,
                                   });
    }
    vector_sort(&weights.rows, compare_rows);
    merge_equal_rows(&weights);
    return weights;
}

void weights_free(struct weights *weights)
{
    vector_free(&weights->metrics.ids);
    free(weights->metrics.rank_of_id);
    vector_free(&weights->threads.ids);
    free(weights->threads.rank_of_id);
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
