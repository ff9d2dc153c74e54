#include "views/timeline/spread.h"

/* One function under one stack of callers. */
struct activation {
    const char *function; /* interned, so its address will do */
    node_id callers;      /* the key ends here */
    uint32_t total;       /* the first that has weight left, or NO_ID */
    uint64_t weight, room, weight_given, room_filled;
};

struct spreader {
    const struct call_tree *tree;
    TABLE(struct activation) activations;
    span_vector totals;
    id_vector next_totals; /* by total: the next of its activation */
    span_vector *spread;
};

static struct activation *activation_of(struct spreader *spreader, node_id node)
{
    const struct call_node *nodes = spreader->tree->nodes.items;
    while (nodes[node].depth > 1 && call_tree_caption(spreader->tree, node)->kind == FRAME_INLINED)
        node = nodes[node].parent;
    const struct activation key = {call_tree_caption(spreader->tree, node)->function, nodes[node].parent,
                                   NO_ID};
    const uint32_t id = table_intern(&spreader->activations, &key, KEY_THROUGH(struct activation, callers));
    return &spreader->activations.items[id];
}

/* What is left of each call before, between and after those that it made. Some have no length. */
static span_vector own_stretches(const struct track *track)
{
    span_vector stretches = {0};
    AUTO_FREE VECTOR(struct slice) open = {0};
    uint64_t clock_ns = 0;
    for (size_t index = 0; index <= track->calls.count; index++) {
        const struct slice *call = index < track->calls.count ? &track->calls.items[index] : NULL;
        for (; open.count > (call ? call->depth : 0); open.count--) {
            const struct slice *top = vector_last(&open);
            vector_push(&stretches, (struct span){clock_ns, top->end_ns, 0, top->node, 1});
            clock_ns = top->end_ns;
        }
        if (!call)
            break;
        if (open.count)
            vector_push(&stretches, (struct span){clock_ns, call->start_ns, 0, vector_last(&open)->node, 1});
        clock_ns = call->start_ns;
        vector_push(&open, *call);
    }
    return stretches;
}

/* Never 0, so that a function which took no time still gets its weight. */
static uint64_t room_in(const struct span *stretch)
{
    return weight_add(stretch->end_ns - stretch->start_ns, 1);
}

static uint64_t share_of(uint64_t amount, uint64_t part, uint64_t whole)
{
    return part == whole ? amount : MIN(amount, (uint64_t)((double)amount * ((double)part / (double)whole)));
}

static void fill(struct spreader *spreader, struct span stretch)
{
    struct activation *activation = activation_of(spreader, stretch.node);
    activation->room_filled = weight_add(activation->room_filled, room_in(&stretch));
    const uint64_t due =
        share_of(activation->weight, activation->room_filled, activation->room) - activation->weight_given;
    const uint64_t length_ns = stretch.end_ns - stretch.start_ns;
    activation->weight_given += due;
    if (!due && length_ns)
        vector_push(spreader->spread, stretch);
    for (uint64_t given = 0, start_ns = stretch.start_ns; given < due;) {
        struct span *total = &spreader->totals.items[activation->total];
        const uint64_t weight = MIN(due - given, total->weight);
        given += weight;
        const uint64_t end_ns = stretch.start_ns + share_of(length_ns, given, due);
        vector_push(spreader->spread, (struct span){start_ns, end_ns, weight, total->node, 1});
        start_ns = end_ns;
        total->weight -= weight;
        if (!total->weight)
            activation->total = spreader->next_totals.items[activation->total];
    }
}

void track_spread_over_calls(const struct call_tree *tree, struct track *track)
{
    struct spreader spreader = {tree, .totals = track->spans, .spread = &track->spans};
    track->spans = (span_vector){0};
    vector_each (total, &spreader.totals) {
        struct activation *activation = activation_of(&spreader, total->node);
        activation->weight = weight_add(activation->weight, total->weight);
        vector_push(&spreader.next_totals, activation->total);
        activation->total = (uint32_t)(total - spreader.totals.items);
    }
    AUTO_FREE span_vector stretches = own_stretches(track);
    vector_each (stretch, &stretches) {
        struct activation *activation = activation_of(&spreader, stretch->node);
        activation->room = weight_add(activation->room, room_in(stretch));
    }
    vector_each (stretch, &stretches)
        fill(&spreader, *stretch);

    uint64_t clock_ns = stretches.count ? vector_last(&stretches)->end_ns : 0;
    vector_each (total, &spreader.totals) {
        const uint64_t end_ns = MAX(clock_ns, weight_add(clock_ns, total->weight));
        if (total->weight)
            vector_push(&track->spans, (struct span){clock_ns, end_ns, total->weight, total->node, 0});
        clock_ns = end_ns;
    }
    vector_free(&spreader.totals);
    vector_free(&spreader.next_totals);
    table_free(&spreader.activations);
}
