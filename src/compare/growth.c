#include "compare/growth.h"

#include <math.h>

#include "compare/culprits.h"
#include "compare/jit/jit_family.h"
#include "views/costs/costs.h"
#include "views/tree/path.h"

/* Every function is tested twice on every run, so the usual two or three deviations would cry wolf. */
enum { NOISE_DEVIATIONS = 4 };

enum { PATH_COLUMNS = 400 };

/* One of the two profiles, by row. */
struct reckoning {
    struct cost *weights, *samples;
    uint64_t *self_by_node;
    double sample_worth; /* how many real samples one stands for; 0: its weights are exact */
};

static struct reckoning side_new(const struct costs *costs, struct series series)
{
    const struct metric *metric = &series.profile->metrics.items[series.metric];
    const double samples = (double)MAX(series_whole(series, WEIGHT_SAMPLES), 1);
    const double worth = metric->unscaled_samples ? (double)metric->unscaled_samples / samples : 1;
    return (struct reckoning){
        .weights = costs_by_row(costs, series, costs->tree->view.weight),
        .samples = costs_by_row(costs, series, WEIGHT_SAMPLES),
        .self_by_node = call_tree_self_weights(costs->tree, series, costs->tree->view.weight),
        .sample_worth = metric->counts_samples && metric->kind != METRIC_TRACED ? worth : 0,
    };
}

static void side_free(struct reckoning side)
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
static double variance(const struct reckoning *side, uint32_t row, bool is_self)
{
    if (side->sample_worth == 0)
        return 0;
    const double weight = (double)part_of(side->weights[row], is_self);
    const double samples = (double)part_of(side->samples[row], is_self) * side->sample_worth;
    return weight * weight / fmax(samples, 1);
}

struct gate {
    const struct costs *costs;
    struct reckoning base, now;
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

static bool exceeds(const struct gate *gate, uint32_t row, bool is_self)
{
    const uint64_t before = part_of(gate->base.weights[row], is_self),
                   after = part_of(gate->now.weights[row], is_self);
    const double noise =
        NOISE_DEVIATIONS * sqrt(variance(&gate->base, row, is_self) + variance(&gate->now, row, is_self));
    const double limit = fmax(gate->allowance, noise);
    return after > before && (double)(after - before) > limit &&
           (gate->costs->tree->captions.items[row].kind != FRAME_JIT || growth_of_family(gate, row) > limit);
}

static const char *describe_reason(const struct call_tree *tree, const struct culprit *culprit,
                                   struct arena *arena)
{
    static const char *const reasons[] = {[GREW_IN_ITSELF] = "%s",
                                          [GREW_IN_CALLEE] = "; mostly in %s",
                                          [CALLS_MORE] = "; it calls %s more, or gives it more to do",
                                          [NOW_CALLS] = "; it now calls %s",
                                          [IS_NEW] = "; it is new, and called by %s"};
    return arena_format(arena, reasons[culprit->reason],
                        culprit->other == NO_ID ? "" : tree->captions.items[culprit->other].text);
}

static const char *describe(const struct gate *gate, const struct culprit *culprit, struct series base,
                            struct arena *arena)
{
    const struct call_tree *tree = gate->costs->tree;
    const char *unit = view_unit(&tree->view, tree->profile, tree->view.metric);
    const uint64_t whole = series_whole(base, tree->view.weight);
    const bool is_self = culprit->reason == GREW_IN_ITSELF && exceeds(gate, culprit->function, true);
    const uint64_t before = part_of(gate->base.weights[culprit->function], is_self),
                   after = part_of(gate->now.weights[culprit->function], is_self);
    const char *share = whole ? arena_format(arena, "by %.2f%% of the base",
                                             100.0 * ((double)after - (double)before) / (double)whole)
                              : "over an empty base";
    return arena_format(
        arena, "%s grew %s: %s %s from %s to %s%s",
        caption_full_text(&tree->captions.items[culprit->function], arena), share, is_self ? "self" : "total",
        profile_text(base.profile, base.profile->metrics.items[base.metric].name),
        weight_text(unit, before).text, weight_text(unit, after).text, describe_reason(tree, culprit, arena));
}

struct growths growths_find(struct series now, struct series base, enum weight_kind weight, double percent)
{
    struct costs *costs = costs_new(now.profile, &(struct view){now.metric, weight},
                                    (struct costs_options){&now.metric, 1, base.profile});
    const struct gate gate = {
        costs, side_new(costs, base), side_new(costs, now),
        percent * (double)series_whole(base, weight) / 100,
        base.profile->metrics.items[base.metric].unscaled_samples ? (double)series_whole(base, weight) : 0};
    const struct call_tree *tree = costs->tree;
    AUTO_FREE bool *has_grown = memory_new(tree->captions.count, sizeof *has_grown);
    for (uint32_t row = 0; row < tree->captions.count; row++)
        has_grown[row] = exceeds(&gate, row, true) || exceeds(&gate, row, false);

    culprit_vector culprits = culprits_find(&(struct evidence){
        costs, has_grown, gate.allowance, {base, now}, {gate.base.sample_worth, gate.now.sample_worth}});
    struct growths growths = {0};
    vector_each (culprit, &culprits)
        vector_push(&growths.sentences, describe(&gate, culprit, base, &growths.arena));
    if (culprits.count)
        growths.path = path_describe(tree, culprits.items[0].node, PATH_COLUMNS, &growths.arena);
    vector_free(&culprits);
    side_free(gate.base);
    side_free(gate.now);
    costs_free(costs);
    return growths;
}

void growths_free(struct growths *growths)
{
    vector_free(&growths->sentences);
    arena_free(&growths->arena);
}
