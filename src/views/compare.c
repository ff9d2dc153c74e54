#include "views/compare.h"

#include <math.h>

#include "views/costs.h"

/* Every function is tested twice on every run, so the usual two or three deviations would cry wolf. */
enum { NOISE_DEVIATIONS = 4 };

/* One of the two profiles, by row. */
struct side {
    struct cost *weights, *samples;
    double sample_worth; /* how many real samples one stands for; 0: its weights are exact */
};

static struct side side_new(const struct costs *costs, struct series series)
{
    const struct metric *metric = &series.profile->metrics.items[series.metric];
    const double samples = (double)MAX(series_whole(series, WEIGHT_SAMPLES), 1);
    const double worth = metric->unscaled_samples ? (double)metric->unscaled_samples / samples : 1;
    return (struct side){
        .weights = costs_by_row(costs, series, costs->tree->view.weight),
        .samples = costs_by_row(costs, series, WEIGHT_SAMPLES),
        .sample_worth = metric->counts_samples && metric->kind != METRIC_TRACED ? worth : 0,
    };
}

static uint64_t part_of(struct cost cost, bool is_self)
{
    return is_self ? cost.self : cost.total;
}

/* A count of n samples varies by the root of n, and its weight in proportion. */
static double variance(const struct side *side, uint32_t row, bool is_self)
{
    if (side->sample_worth == 0)
        return 0;
    const double weight = (double)part_of(side->weights[row], is_self);
    const double samples = (double)part_of(side->samples[row], is_self) * side->sample_worth;
    return weight * weight / fmax(samples, 1);
}

struct gate {
    const struct costs *costs;
    struct side base, now;
    double allowance;
    bool is_scaled;
};

/* What the generated code above a function has lost of its own weight, as when it no longer inlines it. */
static double shed_by_callers(const struct gate *gate, uint32_t row)
{
    const struct call_tree *tree = gate->costs->tree;
    AUTO_FREE bool *leads_there = memory_new(tree->nodes.count, sizeof *leads_there);
    AUTO_FREE bool *is_counted = memory_new(gate->costs->row_count, sizeof *is_counted);
    double shed = 0;
    for (node_id id = (node_id)tree->nodes.count - 1; id > ROOT_NODE; id--) {
        const struct call_node *node = &tree->nodes.items[id];
        leads_there[node->parent] |= leads_there[id] || node->caption == row;
        if (!leads_there[id] || node->caption == row || is_counted[node->caption] ||
            call_tree_caption(tree, id)->kind != FRAME_JIT)
            continue;
        is_counted[node->caption] = true;
        shed +=
            (double)gate->base.weights[node->caption].self - (double)gate->now.weights[node->caption].self;
    }
    return fmax(shed, 0);
}

/* A JIT compiler inlines differently from run to run, which moves cost between callers and callees. */
static double real_growth(const struct gate *gate, uint32_t row, const struct growth *growth)
{
    const double apparent = (double)(growth->after - growth->before);
    if (gate->costs->tree->captions.items[row].kind != FRAME_JIT)
        return apparent;
    const double of_total = (double)gate->now.weights[row].total - (double)gate->base.weights[row].total;
    /* Scaling the base shrinks the callers of whatever has really grown. */
    return fmin(apparent, of_total - (gate->is_scaled ? 0 : shed_by_callers(gate, row)));
}

static bool exceeds(const struct gate *gate, uint32_t row, bool is_self, struct growth *growth)
{
    *growth = (struct growth){NULL, is_self, part_of(gate->base.weights[row], is_self),
                              part_of(gate->now.weights[row], is_self)};
    const double noise =
        NOISE_DEVIATIONS * sqrt(variance(&gate->base, row, is_self) + variance(&gate->now, row, is_self));
    const double limit = fmax(gate->allowance, noise);
    return growth->after > growth->before && (double)(growth->after - growth->before) > limit &&
           real_growth(gate, row, growth) > limit;
}

/* A function that grew in itself is the news; its callers only follow from it. */
static int compare_growths(const void *left, const void *right)
{
    const struct growth *a = left, *b = right;
    int order = COMPARE(b->is_self, a->is_self);
    order = order ? order : COMPARE(b->after - b->before, a->after - a->before);
    return order ? order : strcmp(a->function, b->function);
}

struct growths growths_find(struct series now, struct series base, enum weight_kind weight, double percent)
{
    struct costs *costs =
        costs_new(now.profile, &(struct view){now.metric, weight},
                  (struct call_tree_options){.metrics = &now.metric, 1, .base = base.profile}, NULL);
    const struct gate gate = {costs, side_new(costs, base), side_new(costs, now),
                              percent * (double)series_whole(base, weight) / 100,
                              base.profile->metrics.items[base.metric].unscaled_samples != 0};
    struct growths growths = {0};
    struct growth growth;
    for (uint32_t row = 0; row < costs->tree->captions.count; row++) {
        if (exceeds(&gate, row, true, &growth) || exceeds(&gate, row, false, &growth)) {
            growth.function = arena_string(&growths.arena, costs->tree->captions.items[row].text);
            vector_push(&growths.all, growth);
        }
    }
    vector_sort(&growths.all, compare_growths);
    free(gate.base.weights);
    free(gate.base.samples);
    free(gate.now.weights);
    free(gate.now.samples);
    costs_free(costs);
    return growths;
}

void growths_free(struct growths *growths)
{
    vector_free(&growths->all);
    arena_free(&growths->arena);
}
