#include "views/compare.h"

#include <math.h>

#include "views/costs.h"

/* Every function is tested twice on every run, so the usual two or three deviations would cry wolf. */
enum { NOISE_DEVIATIONS = 4, FUNCTIONS_NAMED = 10 };

metric_id compare_base_metric(const struct profile *profile, metric_id metric)
{
    for (metric_id id = 0; id < profile->metrics.count && metric < profile->metrics.count; id++) {
        const struct metric *base = &profile->metrics.items[id];
        if (base->is_base && id != metric && base->name == profile->metrics.items[metric].name)
            return id;
    }
    return NO_ID;
}

/* Rounds the running sum rather than each term, so that many small terms still add up to the target. */
static void scale_to(struct profile *profile, metric_id base, enum weight_kind weight, uint64_t target)
{
    const uint64_t whole = metric_whole(profile, base, weight);
    uint64_t sum = 0, scaled_sum = 0;
    vector_each (total, &profile->totals) {
        if (total->metric != base || !whole)
            continue;
        uint64_t *value = weight == WEIGHT_SAMPLES ? &total->samples : &total->weight;
        sum = weight_add(sum, *value);
        const uint64_t scaled = (uint64_t)roundl((long double)sum / whole * target);
        *value = (sum == whole ? target : MIN(scaled, target)) - scaled_sum;
        scaled_sum += *value;
    }
}

void compare_normalize(struct profile *profile)
{
    for (metric_id metric = 0; metric < profile->metrics.count; metric++) {
        const metric_id base = compare_base_metric(profile, metric);
        if (base == NO_ID)
            continue;
        scale_to(profile, base, WEIGHT_PERIOD, metric_whole(profile, metric, WEIGHT_PERIOD));
        if (profile->metrics.items[metric].counts_samples) {
            profile->metrics.items[base].unscaled_samples = metric_whole(profile, base, WEIGHT_SAMPLES);
            scale_to(profile, base, WEIGHT_SAMPLES, metric_whole(profile, metric, WEIGHT_SAMPLES));
        }
    }
}

/* One of the two profiles, by row. */
struct side {
    struct cost *weights, *samples;
    double sample_worth; /* how many real samples one stands for; 0: its weights are exact */
};

static struct side side_new(const struct costs *costs, const struct view *view, metric_id id)
{
    const struct profile *profile = costs->tree->profile;
    const struct metric *metric = &profile->metrics.items[id];
    const double samples = (double)MAX(metric_whole(profile, id, WEIGHT_SAMPLES), 1);
    const double worth = metric->unscaled_samples ? (double)metric->unscaled_samples / samples : 1;
    return (struct side){
        .weights = costs_by_row(costs, id, view->weight),
        .samples = costs_by_row(costs, id, WEIGHT_SAMPLES),
        .sample_worth = metric->counts_samples && metric->kind != METRIC_TRACED ? worth : 0,
    };
}

struct growth {
    uint32_t row;
    bool is_self;
    uint64_t before, after;
};

static uint64_t part_of(struct cost cost, bool is_self)
{
    return is_self ? cost.self : cost.total;
}

/* A count of n samples varies by the root of n, and its weight in proportion. */
static double variance(const struct side *side, const struct growth *growth)
{
    if (side->sample_worth == 0)
        return 0;
    const double weight = (double)part_of(side->weights[growth->row], growth->is_self);
    const double samples = (double)part_of(side->samples[growth->row], growth->is_self) * side->sample_worth;
    return weight * weight / fmax(samples, 1);
}

struct gate {
    struct side base, now;
    double allowance;
};

static bool exceeds(const struct gate *gate, uint32_t row, bool is_self, struct growth *growth)
{
    *growth = (struct growth){row, is_self, part_of(gate->base.weights[row], is_self),
                              part_of(gate->now.weights[row], is_self)};
    const double noise =
        NOISE_DEVIATIONS * sqrt(variance(&gate->base, growth) + variance(&gate->now, growth));
    return growth->after > growth->before &&
           (double)(growth->after - growth->before) > fmax(gate->allowance, noise);
}

/* A function that grew in itself is the news; its callers only follow from it. */
static int compare_growths(const void *left, const void *right)
{
    const struct growth *a = left, *b = right;
    int order = COMPARE(b->is_self, a->is_self);
    order = order ? order : COMPARE(b->after - b->before, a->after - a->before);
    return order ? order : COMPARE(a->row, b->row);
}

static void describe(const struct call_tree *tree, const struct growth *growth, struct quality *failures)
{
    const struct view *view = &tree->view;
    const char *unit = view_unit(view, tree->profile, view->metric);
    const uint64_t whole = metric_whole(tree->profile, view->base_metric, view->weight);
    AUTO_FREE char *share =
        whole ? string_format("by %.2f%% of the base",
                              100.0 * (double)(growth->after - growth->before) / (double)whole)
              : string_format("over an empty base");
    quality_warn(failures, "%s grew %s: %s %s from %s to %s", tree->captions.items[growth->row].text, share,
                 growth->is_self ? "self" : "total",
                 profile_text(tree->profile, tree->profile->metrics.items[view->metric].name),
                 weight_text(unit, growth->before).text, weight_text(unit, growth->after).text);
}

bool compare_gate(const struct profile *profile, const struct view *view, double percent,
                  struct quality *failures)
{
    const struct view by_function = {view->metric, view->base_metric, view->weight};
    const metric_id metrics[] = {view->metric, view->base_metric};
    struct costs *costs = costs_new(profile, &by_function, metrics, COUNT_OF(metrics), NULL);
    const struct gate gate = {
        .base = side_new(costs, view, view->base_metric),
        .now = side_new(costs, view, view->metric),
        .allowance = percent * (double)metric_whole(profile, view->base_metric, view->weight) / 100,
    };
    VECTOR(struct growth) growths = {0};
    struct growth growth;
    for (uint32_t row = 0; row < costs->row_count; row++)
        if (exceeds(&gate, row, true, &growth) || exceeds(&gate, row, false, &growth))
            vector_push(&growths, growth);
    vector_sort(&growths, compare_growths);

    const size_t count = growths.count;
    for (size_t i = 0; i < MIN(count, FUNCTIONS_NAMED); i++)
        describe(costs->tree, &growths.items[i], failures);
    if (count > FUNCTIONS_NAMED)
        quality_warn(failures, "%zu more grew too much; the report shows them", count - FUNCTIONS_NAMED);
    vector_free(&growths);
    free(gate.base.weights);
    free(gate.base.samples);
    free(gate.now.weights);
    free(gate.now.samples);
    costs_free(costs);
    return count == 0;
}
