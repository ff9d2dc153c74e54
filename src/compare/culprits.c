#include "compare/culprits.h"

#include <math.h>

enum { MOST_SUSPECTS = 32, MOST_CULPRITS = 10, MOST_STEPS = 64, FEW_SAMPLES = 12, SURE_DEVIATIONS = 3 };

#define MOST_OF_IT 0.7

struct amounts {
    double weight[SIDES], samples[SIDES];
};

struct inquiry {
    const struct evidence *evidence;
    const struct call_tree *tree;
    struct amounts *totals; /* by node */
    node_id *owners;        /* by node: itself or the nearest above it that is the user's own; or the root */
    node_id *callers;       /* by node: its parent's owner, or the root if that cannot be told */
    struct amounts *sums;   /* by caption; scratch, and zero between uses */
};

static double growth_of(struct amounts amounts)
{
    return amounts.weight[AFTER] - amounts.weight[BEFORE];
}

static void add(struct amounts *sum, struct amounts more, double sign)
{
    for (int side = BEFORE; side < SIDES; side++) {
        sum->weight[side] += sign * more.weight[side];
        sum->samples[side] += sign * more.samples[side];
    }
}

static struct amounts self_of(const struct inquiry *inquiry, node_id node)
{
    struct amounts self = inquiry->totals[node];
    call_tree_each_child (child, inquiry->tree, node)
        add(&self, inquiry->totals[child], -1);
    return self;
}

static void measure(struct inquiry *inquiry, enum side side)
{
    const struct call_tree *tree = inquiry->tree;
    const struct observations *seen = &inquiry->evidence->noise->sides[side];
    const node_id *ends = call_tree_ends(tree, seen->series.profile);
    AUTO_FREE uint64_t *weights = call_tree_self_weights(tree, seen->series, tree->view.weight);
    AUTO_FREE uint64_t *samples = memory_new(tree->nodes.count, sizeof *samples);
    vector_each (one, &seen->all)
        samples[ends[one->total]] =
            weight_add(samples[ends[one->total]], seen->samples > 0 ? one->samples : one->weight);
    call_tree_accumulate(tree, weights);
    call_tree_accumulate(tree, samples);
    for (node_id id = 0; id < tree->nodes.count; id++) {
        inquiry->totals[id].weight[side] = (double)weights[id];
        inquiry->totals[id].samples[side] = (double)samples[id];
    }
}

/* What generated code calls is its runtime, and a closure that was inlined is part of what it lies in. */
static void find_owners(struct inquiry *inquiry)
{
    const struct call_tree *tree = inquiry->tree;
    AUTO_FREE bool *is_in_runtime = memory_new(tree->nodes.count, sizeof *is_in_runtime);
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++) {
        const struct caption *caption = call_tree_caption(tree, id);
        const node_id parent = tree->nodes.items[id].parent;
        const bool is_generated = text_equal(caption->module, "[jit]");
        const bool is_closure = caption->kind == FRAME_INLINED && strchr(caption->function, '{');
        is_in_runtime[id] = is_generated || is_in_runtime[parent];
        const bool is_own = caption->is_own_code && !is_closure && (is_generated || !is_in_runtime[id]);
        inquiry->owners[id] = is_own ? id : inquiry->owners[parent];
        /* An interpreter's frame stands for a caller that is compiled in the next run. */
        const bool hides_caller =
            is_generated && (parent == ROOT_NODE || !is_in_runtime[parent] ||
                             strstr(call_tree_caption(tree, parent)->function, "Interpreter"));
        inquiry->callers[id] = hides_caller ? ROOT_NODE : inquiry->owners[parent];
    }
}

static caption_id caption_of(const struct inquiry *inquiry, node_id node)
{
    return inquiry->tree->nodes.items[node].caption;
}

static node_id caller_of(const struct inquiry *inquiry, node_id node)
{
    return inquiry->callers[node];
}

/* One place where a function is called, and how far up from it the search has come. */
struct site {
    node_id node, reached;
};
typedef VECTOR(struct site) site_vector;

static site_vector sites_of(const struct inquiry *inquiry, caption_id function)
{
    site_vector sites = {0};
    for (node_id id = ROOT_NODE + 1; id < inquiry->tree->nodes.count; id++)
        if (caption_of(inquiry, id) == function && inquiry->evidence->costs->takes_total[id])
            vector_push(&sites, (struct site){id, id});
    return sites;
}

/* Moves up to the caller under which the sites grew most, and drops the others. NO_ID if there is no caller.
 */
static caption_id step_up(const struct inquiry *inquiry, site_vector *sites, struct amounts *under,
                          struct amounts *elsewhere)
{
    *elsewhere = (struct amounts){0};
    vector_each (site, sites)
        site->reached = caller_of(inquiry, site->reached);
    vector_retain(site, sites, site->reached != ROOT_NODE);
    vector_each (site, sites) {
        add(&inquiry->sums[caption_of(inquiry, site->reached)], inquiry->totals[site->node], 1);
        add(elsewhere, inquiry->totals[site->node], 1);
    }
    caption_id best = NO_ID;
    vector_each (site, sites)
        if (best == NO_ID ||
            growth_of(inquiry->sums[caption_of(inquiry, site->reached)]) > growth_of(inquiry->sums[best]))
            best = caption_of(inquiry, site->reached);
    *under = best == NO_ID ? (struct amounts){0} : inquiry->sums[best];
    add(elsewhere, *under, -1);
    vector_each (site, sites)
        inquiry->sums[caption_of(inquiry, site->reached)] = (struct amounts){0};
    vector_retain(site, sites, caption_of(inquiry, site->reached) == best);
    return best;
}

/* Had the function itself got slower, each caller would have kept its share of it. */
static bool grew_only_there(struct amounts under, struct amounts elsewhere)
{
    const double before = under.samples[BEFORE] + elsewhere.samples[BEFORE],
                 after = under.samples[AFTER] + elsewhere.samples[AFTER];
    const double share = (under.samples[BEFORE] + under.samples[AFTER]) / (before + after);
    const double gain = under.samples[AFTER] / after - under.samples[BEFORE] / before;
    return gain > SURE_DEVIATIONS * sqrt(share * (1 - share) * (1 / before + 1 / after)) &&
           2 * growth_of(elsewhere) * under.weight[BEFORE] <= growth_of(under) * elsewhere.weight[BEFORE];
}

/* Whether its own work and each of its larger callees grew by about one factor, as when it loops for longer.
 */
static bool grew_alike(const struct inquiry *inquiry, caption_id function)
{
    AUTO_FREE site_vector sites = sites_of(inquiry, function);
    struct amounts whole = {0};
    vector_each (site, &sites) {
        add(&whole, inquiry->totals[site->node], 1);
        add(&inquiry->sums[function], inquiry->totals[site->node], 1);
        for (node_id id = site->node + 1; id < inquiry->tree->nodes.items[site->node].end; id++) {
            if (inquiry->owners[id] == id && caller_of(inquiry, id) == site->node) {
                add(&inquiry->sums[caption_of(inquiry, id)], inquiry->totals[id], 1);
                add(&inquiry->sums[function], inquiry->totals[id], -1);
            }
        }
    }
    size_t alike = 0, unlike = 0;
    for (struct amounts *part = inquiry->sums; part < inquiry->sums + inquiry->tree->captions.count; part++) {
        const double expected = growth_of(whole) * part->weight[BEFORE] / fmax(whole.weight[BEFORE], 1);
        if (part->weight[BEFORE] > whole.weight[BEFORE] / 10 && part->samples[BEFORE] >= FEW_SAMPLES)
            ++*(fabs(growth_of(*part) - expected) < expected / 3 ? &alike : &unlike);
        *part = (struct amounts){0};
    }
    return alike > 1 && !unlike;
}

static void follow_callers(const struct inquiry *inquiry, struct culprit *culprit)
{
    AUTO_FREE site_vector sites = sites_of(inquiry, culprit->function);
    bool is_own = sites.count && inquiry->owners[sites.items[0].node] == sites.items[0].node;
    caption_id callee = culprit->function;
    for (int step = 0; step < MOST_STEPS; step++) {
        struct amounts under, elsewhere;
        const caption_id caller = step_up(inquiry, &sites, &under, &elsewhere);
        if (caller == NO_ID ||
            growth_of(under) < MOST_OF_IT * fmax(growth_of(under) + growth_of(elsewhere), culprit->growth))
            break;
        if (caller == callee)
            continue;
        const bool has_other_callers = elsewhere.samples[BEFORE] >= FEW_SAMPLES;
        if (has_other_callers && grew_only_there(under, elsewhere))
            *culprit = (struct culprit){caller, under.weight[BEFORE] > 0 ? CALLS_MORE : NOW_CALLS, callee,
                                        .growth = culprit->growth};
        else if (!is_own || (callee == culprit->function && grew_alike(inquiry, caller)))
            *culprit = (struct culprit){caller, GREW_IN_CALLEE, callee, .growth = culprit->growth};
        else if (has_other_callers)
            break;
        is_own = true;
        callee = caller;
    }
}

static void find_place(const struct inquiry *inquiry, struct culprit *culprit)
{
    AUTO_FREE site_vector sites = sites_of(inquiry, culprit->function);
    double before = 0;
    vector_each (site, &sites) {
        before += inquiry->totals[site->node].weight[BEFORE];
        if (site == sites.items ||
            growth_of(inquiry->totals[site->node]) > growth_of(inquiry->totals[culprit->node]))
            culprit->node = site->node;
    }
    const node_id caller = caller_of(inquiry, culprit->node);
    if (before == 0 && caller != ROOT_NODE) {
        culprit->reason = IS_NEW;
        culprit->other = caption_of(inquiry, caller);
    }
}

static int compare_worst_first(const void *left, const void *right)
{
    const struct culprit *a = left, *b = right;
    const int order = COMPARE(b->growth, a->growth);
    return order ? order : COMPARE(a->function, b->function);
}

/* Each stack's change goes to its innermost frame of the user's own if that has grown, else to the innermost
 * that has. */
static culprit_vector first_suspects(const struct inquiry *inquiry)
{
    const struct call_tree *tree = inquiry->tree;
    const bool *has_grown = inquiry->evidence->has_grown;
    AUTO_FREE node_id *innermost = memory_new(tree->nodes.count, sizeof *innermost);
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++) {
        const node_id owner = inquiry->owners[id];
        innermost[id] = has_grown[caption_of(inquiry, id)] ? id : innermost[tree->nodes.items[id].parent];
        const node_id suspect =
            owner != ROOT_NODE && has_grown[caption_of(inquiry, owner)] ? owner : innermost[id];
        if (suspect != ROOT_NODE)
            add(&inquiry->sums[caption_of(inquiry, suspect)], self_of(inquiry, id), 1);
    }
    culprit_vector suspects = {0};
    for (caption_id id = 0; id < tree->captions.count; id++) {
        if (has_grown[id])
            vector_push(&suspects,
                        (struct culprit){id, .other = NO_ID, .growth = growth_of(inquiry->sums[id])});
        inquiry->sums[id] = (struct amounts){0};
    }
    vector_sort(&suspects, compare_worst_first);
    suspects.count = MIN(suspects.count, MOST_SUSPECTS);
    return suspects;
}

static void add_culprit(culprit_vector *culprits, struct culprit culprit)
{
    vector_each (known, culprits) {
        if (known->function == culprit.function) {
            known->growth += culprit.growth;
            return;
        }
    }
    vector_push(culprits, culprit);
}

culprit_vector culprits_find(const struct evidence *evidence)
{
    const struct call_tree *tree = evidence->costs->tree;
    AUTO_FREE struct amounts *totals = memory_new(tree->nodes.count, sizeof *totals);
    AUTO_FREE struct amounts *sums = memory_new(tree->captions.count, sizeof *sums);
    AUTO_FREE node_id *owners = memory_new(tree->nodes.count, sizeof *owners);
    AUTO_FREE node_id *callers = memory_new(tree->nodes.count, sizeof *callers);
    struct inquiry inquiry = {evidence, tree, totals, owners, callers, sums};
    measure(&inquiry, BEFORE);
    measure(&inquiry, AFTER);
    find_owners(&inquiry);

    culprit_vector suspects = first_suspects(&inquiry), culprits = {0};
    vector_each (suspect, &suspects) {
        if (suspect->growth <= 0 && culprits.count)
            break;
        follow_callers(&inquiry, suspect);
        add_culprit(&culprits, *suspect);
    }
    vector_free(&suspects);
    vector_sort(&culprits, compare_worst_first);
    vector_retain(culprit, &culprits, culprit == culprits.items || culprit->growth > evidence->allowance);
    culprits.count = MIN(culprits.count, MOST_CULPRITS);
    vector_each (culprit, &culprits)
        find_place(&inquiry, culprit);
    return culprits;
}
