#include "converters/compilers/block_counts.h"

#include <math.h>

/*
 * These were chosen against callgrind's exact counts for an interpreter, image codecs and a JSON parser.
 * Halving or doubling any of them changes little.
 */
enum {
    ROUNDS = 400,
    /* In each round a block's own samples have one vote for each instruction, and its neighbours these. */
    NEIGHBOURS_VOTES = 500,
    ROUNDS_PER_DISCOUNT = 10,
    /* An instruction stalled if it has more than so many times its block's count, and a few samples for luck.
     */
    STALL_FACTOR = 3,
    STALL_MARGIN = 2,
};
/* A block without samples may have run all the same, and flow can only grow where there is some. */
#define UNSEEN_SAMPLES 0.05
/* Not 0, because all the samples of a short and busy loop may fall on one instruction. */
#define STALL_WORTH 0.1
#define LEAST_FLOW 1e-12
#define LEAST_BYPASS_SHARE 0.25

struct balance {
    double samples, inflow, outflow;
};

struct fitting {
    const struct flow_graph *graph;
    struct balance *balances; /* by block */
    double *counts;           /* by block */
    double *flows;            /* by edge */
};

static void start(struct fitting *fitting, const double *samples)
{
    const struct flow_graph *graph = fitting->graph;
    for (size_t id = 0; id < graph->blocks.count; id++) {
        const struct basic_block block = graph->blocks.items[id];
        double sum = 0;
        for (uint32_t i = 0; i < block.instruction_count; i++)
            sum += samples[block.first_instruction + i];
        fitting->balances[id].samples = sum;
        fitting->counts[id] =
            block.instruction_count ? (sum + UNSEEN_SAMPLES) / block.instruction_count : HUGE_VAL;
    }
    for (size_t id = 0; id < graph->edges.count; id++) {
        const struct flow_edge edge = graph->edges.items[id];
        fitting->flows[id] = MIN(edge.from == OUTSIDE ? HUGE_VAL : fitting->counts[edge.from],
                                 edge.to == OUTSIDE ? HUGE_VAL : fitting->counts[edge.to]);
    }
}

/* A branch around a block starts with what that block leaves over, or short blocks would settle at a half. */
static void narrow_bypasses(struct fitting *fitting)
{
    const struct flow_graph *graph = fitting->graph;
    AUTO_FREE uint32_t *ways_in = memory_new(graph->blocks.count, sizeof *ways_in);
    AUTO_FREE double *taken = memory_new(graph->blocks.count, sizeof *taken);
    vector_each (edge, &graph->edges)
        if (edge->to != OUTSIDE)
            ways_in[edge->to]++;
    vector_each (edge, &graph->edges)
        if (edge->from != OUTSIDE && edge->to != OUTSIDE && ways_in[edge->to] == 1)
            taken[edge->from] += fitting->flows[edge - graph->edges.items];
    vector_each (edge, &graph->edges) {
        double *flow = &fitting->flows[edge - graph->edges.items];
        if (edge->from != OUTSIDE && edge->to != OUTSIDE && ways_in[edge->to] > 1)
            *flow = MAX(LEAST_BYPASS_SHARE * *flow, *flow - taken[edge->from]);
    }
}

static void fit_blocks(struct fitting *fitting)
{
    const struct flow_graph *graph = fitting->graph;
    for (size_t id = 0; id < graph->blocks.count; id++)
        fitting->balances[id].inflow = fitting->balances[id].outflow = 0;
    for (size_t id = 0; id < graph->edges.count; id++) {
        const struct flow_edge edge = graph->edges.items[id];
        if (edge.from != OUTSIDE)
            fitting->balances[edge.from].outflow += fitting->flows[id];
        if (edge.to != OUTSIDE)
            fitting->balances[edge.to].inflow += fitting->flows[id];
    }
    for (size_t id = 0; id < graph->blocks.count; id++) {
        const struct balance balance = fitting->balances[id];
        fitting->counts[id] = (balance.samples + NEIGHBOURS_VOTES * (balance.inflow + balance.outflow) / 2) /
                              (graph->blocks.items[id].instruction_count + NEIGHBOURS_VOTES);
    }
}

static void discount_stalls(struct fitting *fitting, const double *samples)
{
    for (size_t id = 0; id < fitting->graph->blocks.count; id++) {
        const struct basic_block block = fitting->graph->blocks.items[id];
        const double usual = STALL_FACTOR * fitting->counts[id] + STALL_MARGIN;
        double sum = 0;
        for (uint32_t i = 0; i < block.instruction_count; i++) {
            const double own = samples[block.first_instruction + i];
            sum += MIN(own, usual + STALL_WORTH * (own - usual));
        }
        fitting->balances[id].samples = sum;
    }
}

/* Each end would scale an edge by its own factor, and it takes their mean. */
static void fit_edges(struct fitting *fitting)
{
    for (size_t id = 0; id < fitting->graph->edges.count; id++) {
        const struct flow_edge edge = fitting->graph->edges.items[id];
        double factors = 1;
        if (edge.from != OUTSIDE)
            factors *= fitting->counts[edge.from] / fitting->balances[edge.from].outflow;
        if (edge.to != OUTSIDE)
            factors *= fitting->counts[edge.to] / fitting->balances[edge.to].inflow;
        fitting->flows[id] = fitting->flows[id] * sqrt(factors) + LEAST_FLOW;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through `fitting`
double block_counts_estimate(const struct flow_graph *graph, const double *samples, double *counts)
{
    AUTO_FREE struct balance *balances = memory_new(graph->blocks.count, sizeof *balances);
    AUTO_FREE double *flows = memory_new(graph->edges.count, sizeof *flows);
    struct fitting fitting = {graph, balances, counts, flows};
    start(&fitting, samples);
    narrow_bypasses(&fitting);
    fit_blocks(&fitting);
    for (int round = 0; round < ROUNDS; round++) {
        if (round % ROUNDS_PER_DISCOUNT == 0)
            discount_stalls(&fitting, samples);
        fit_edges(&fitting);
        fit_blocks(&fitting);
    }
    return counts[0] * flows[0] / balances[0].inflow;
}
