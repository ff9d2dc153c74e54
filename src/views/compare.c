#include "views/compare.h"

#include <math.h>

#include "views/costs.h"
#include "views/jit_family.h"

/* Every function is tested twice on every run, so the usual two or three deviations would cry wolf. */
enum { NOISE_DEVIATIONS = 4 };

/* One of the two profiles, by row. */
struct side {
    struct cost *weights, *samples;
    uint64_t *self_by_node;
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
        .self_by_node = call_tree_self_weights(costs->tree, series, costs->tree->view.weight),
        .sample_worth = metric->counts_samples && metric->kind != METRIC_TRACED ? worth : 0,
    };
}

static void side_free(struct side side)
{
    free(side.weights);
    free(side.samples);
    free(side.self_by_node);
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
    double scaled_whole; /* of either side, if the base was scaled; else 0 */
};

/* How much a function of generated code has grown, whatever was inlined where. */
static double growth_of_family(const struct gate *gate, uint32_t row)
{
    const struct call_tree *tree = gate->costs->tree;
    AUTO_FREE bool *is_within = jit_family_stacks(tree, row);
    double before = 0, after = 0;
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++) {
        before += is_within[id] ? (double)gate->base.self_by_node[id] : 0;
        after += is_within[id] ? (double)gate->now.self_by_node[id] : 0;
    }
    /* Where shares are compared, real growth shrinks all else alike. Too little else cannot show by how much.
     */
    const double whole = gate->scaled_whole;
    if (whole > 0)
        before *= whole - before > whole / 20 ? fmin((whole - after) / (whole - before), 1) : 0;
    return after - before;
}

static bool exceeds(const struct gate *gate, uint32_t row, bool is_self, struct growth *growth)
{
    *growth = (struct growth){NULL, is_self, part_of(gate->base.weights[row], is_self),
                              part_of(gate->now.weights[row], is_self)};
    const double noise =
        NOISE_DEVIATIONS * sqrt(variance(&gate->base, row, is_self) + variance(&gate->now, row, is_self));
    const double limit = fmax(gate->allowance, noise);
    return growth->after > growth->before && (double)(growth->after - growth->before) > limit &&
           (gate->costs->tree->captions.items[row].kind != FRAME_JIT || growth_of_family(gate, row) > limit);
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
    const struct gate gate = {
        costs, side_new(costs, base), side_new(costs, now),
        percent * (double)series_whole(base, weight) / 100,
        base.profile->metrics.items[base.metric].unscaled_samples ? (double)series_whole(base, weight) : 0};
    struct growths growths = {0};
    struct growth growth;
    for (uint32_t row = 0; row < costs->tree->captions.count; row++) {
        if (exceeds(&gate, row, true, &growth) || exceeds(&gate, row, false, &growth)) {
            growth.function = arena_string(&growths.arena, costs->tree->captions.items[row].text);
            vector_push(&growths.all, growth);
        }
    }
    vector_sort(&growths.all, compare_growths);
    side_free(gate.base);
    side_free(gate.now);
    costs_free(costs);
    return growths;
}

void growths_free(struct growths *growths)
{
    vector_free(&growths->all);
    arena_free(&growths->arena);
}
