#include "views/identity/renames.h"

#include <math.h>

#include "base/text.h"

/* With fewer, a function may be absent from one profile by chance. */
enum { FEWEST_SAMPLES = 12 };

/* A shared machine alone makes costs differ nearly this much. What is left is still judged as growth. */
#define WIDEST_RATIO 1.5

/* A call to a function that has no partner. */
struct stray_call {
    uint32_t caller, callee; /* members, or NO_ID for the root; the key ends here */
    double weight, samples;
};

struct inquest {
    struct roster *roster;
    TABLE(struct stray_call) calls;
    double *costs;        /* by member without a partner */
    uint32_t *first_call; /* by caller plus one, once the calls are sorted */
    id_vector callers;    /* members of the base whose callees are to be looked at */
};

static void add_calls(struct inquest *inquest, enum side side, metric_id metric)
{
    const struct roster *roster = inquest->roster;
    const struct profile *profile = roster->profiles[side];
    const bool is_exact = !profile->metrics.items[metric].counts_samples;
    AUTO_FREE struct stray_call *below = memory_new(profile->stacks.count, sizeof *below);
    vector_each (total, &profile->totals) {
        if (total->metric == metric) {
            below[total->stack].weight += (double)total->weight;
            below[total->stack].samples += (double)(is_exact ? total->weight : total->samples);
        }
    }
    for (stack_id id = (stack_id)profile->stacks.count - 1; id > EMPTY_STACK; id--) {
        const struct stack stack = profile->stacks.items[id];
        below[stack.parent].weight += below[id].weight;
        below[stack.parent].samples += below[id].samples;
        if (below[id].weight == 0)
            continue;
        uint32_t caller = NO_ID;
        if (stack.parent != EMPTY_STACK) {
            const struct location *above =
                &profile->locations.items[profile->stacks.items[stack.parent].location];
            caller = roster_member(roster, side, above->module, location_frames(profile, above)->function);
        }
        const struct location *location = &profile->locations.items[stack.location];
        for (uint32_t frame = location->frame_count; frame-- > 0;) {
            const uint32_t callee = roster_member(roster, side, location->module,
                                                  location_frames(profile, location)[frame].function);
            if (roster->members.items[callee].partner == NO_ID && callee != caller) {
                const uint32_t at = table_intern(&inquest->calls, (&(struct stray_call){caller, callee}),
                                                 KEY_THROUGH(struct stray_call, callee));
                inquest->calls.items[at].weight += below[id].weight;
                inquest->calls.items[at].samples += below[id].samples;
                inquest->costs[callee] += below[id].weight;
            }
            caller = callee;
        }
    }
}

static int compare_callers(const void *a, const void *b)
{
    return COMPARE(((const struct stray_call *)a)->caller + 1, ((const struct stray_call *)b)->caller + 1);
}

static void index_calls(struct inquest *inquest)
{
    table_drop_index(&inquest->calls);
    vector_retain(call, &inquest->calls, call->samples >= FEWEST_SAMPLES);
    vector_sort(&inquest->calls, compare_callers);
    vector_each (call, &inquest->calls)
        inquest->first_call[(size_t)(call->caller + 1) + 1]++;
    for (size_t id = 0; id <= inquest->roster->members.count; id++)
        inquest->first_call[id + 1] += inquest->first_call[id];
}

struct candidate {
    const char *kin; /* only those that share it may pair */
    double weight;
    const char *name, *module, *file;
    uint32_t member;
};
typedef VECTOR(struct candidate) candidate_vector;

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = strcmp(a->kin, b->kin);
    order = order ? order : COMPARE(b->weight, a->weight);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->module, b->module);
    return order ? order : strcmp(a->file, b->file);
}

static const char *without_scope(const char *name)
{
    const char *end = strchr(name, '\0');
    while (end > name && end[-1] != ':' && end[-1] != '.')
        end--;
    return end;
}

static candidate_vector callees_of(const struct inquest *inquest, uint32_t caller, bool keeps_short_name)
{
    const struct roster *roster = inquest->roster;
    const uint32_t *range = &inquest->first_call[caller + 1];
    candidate_vector callees = {0};
    for (uint32_t at = range[0]; at < range[1]; at++) {
        const struct stray_call *call = &inquest->calls.items[at];
        const struct member *callee = &roster->members.items[call->callee];
        const char *name = roster_text(roster, callee->name);
        /* Code that gained or lost its names was not renamed. */
        const char *kin = callee->is_placeholder ? "[" : keeps_short_name ? without_scope(name) : "";
        if (callee->partner == NO_ID)
            vector_push(&callees,
                        (struct candidate){kin, call->weight, name, roster_text(roster, callee->module),
                                           roster_text(roster, callee->file), call->callee});
    }
    vector_sort(&callees, compare_candidates);
    return callees;
}

static double ratio(double a, double b)
{
    return fmax(a, b) / fmin(a, b);
}

static double distance(const candidate_vector *gone, size_t i, const candidate_vector *fresh, size_t j)
{
    return i < gone->count && j < fresh->count && text_equal(gone->items[i].kin, fresh->items[j].kin)
               ? ratio(gone->items[i].weight, fresh->items[j].weight)
               : INFINITY;
}

/* Namesakes that matching left apart stay apart, and so do functions of two modules that both profiles have.
 */
static bool may_be_one(const struct inquest *inquest, uint32_t before, uint32_t after)
{
    const struct roster *roster = inquest->roster;
    const struct member *a = &roster->members.items[before], *b = &roster->members.items[after];
    const bool shares_module =
        roster_successor(roster, a->module) == b->module ||
        (!roster->places.items[a->module].is_on[AFTER] && !roster->places.items[b->module].is_on[BEFORE]);
    return shares_module && a->name != b->name &&
           ratio(inquest->costs[before], inquest->costs[after]) <= WIDEST_RATIO;
}

static void pair_callees(struct inquest *inquest, uint32_t caller, bool keeps_short_name)
{
    struct roster *roster = inquest->roster;
    AUTO_FREE candidate_vector gone = callees_of(inquest, caller, keeps_short_name);
    AUTO_FREE candidate_vector fresh = {0};
    if (gone.count)
        fresh = callees_of(inquest, caller == NO_ID ? NO_ID : roster->members.items[caller].partner,
                           keeps_short_name);
    if (caller == NO_ID) {
        vector_retain(root, &gone, roster->members.items[root->member].side == BEFORE);
        vector_retain(root, &fresh, roster->members.items[root->member].side == AFTER);
    }
    for (size_t i = 0, j = 0; i < gone.count && j < fresh.count;) {
        const uint32_t before = gone.items[i].member, after = fresh.items[j].member;
        const double here = distance(&gone, i, &fresh, j);
        const bool is_nearest =
            here <= fmin(distance(&gone, i + 1, &fresh, j), distance(&gone, i, &fresh, j + 1));
        if (here <= WIDEST_RATIO && is_nearest && may_be_one(inquest, before, after)) {
            roster_pair(roster, before, after);
            roster->members.items[before].is_renamed = true;
            vector_push(&inquest->callers, before);
            i++;
            j++;
        } else {
            ++*(compare_candidates(&gone.items[i], &fresh.items[j]) < 0 ? &i : &j);
        }
    }
}

static int compare_members(const void *left, const void *right, void *context)
{
    const struct roster *roster = context;
    const struct member *a = &roster->members.items[*(const uint32_t *)left],
                        *b = &roster->members.items[*(const uint32_t *)right];
    int order = strcmp(roster_text(roster, a->name), roster_text(roster, b->name));
    order = order ? order : strcmp(roster_text(roster, a->module), roster_text(roster, b->module));
    return order ? order : strcmp(roster_text(roster, a->file), roster_text(roster, b->file));
}

void match_renames(struct roster *roster, const metric_id metrics[SIDES])
{
    AUTO_FREE double *costs = memory_new(roster->members.count, sizeof *costs);
    AUTO_FREE uint32_t *first_call = memory_new(roster->members.count + 2, sizeof *first_call);
    struct inquest inquest = {roster, .costs = costs, .first_call = first_call};
    for (enum side side = BEFORE; side < SIDES; side++)
        add_calls(&inquest, side, metrics[side]);
    index_calls(&inquest);
    for (uint32_t id = 0; id < roster->members.count; id++)
        if (roster->members.items[id].side == BEFORE && roster->members.items[id].partner != NO_ID &&
            first_call[id + 1] < first_call[id + 2])
            vector_push(&inquest.callers, id);
    vector_sort_with(&inquest.callers, compare_members, roster);
    vector_push(&inquest.callers, NO_ID);
    /* A renamed function joins the callers, so a renamed class is followed down through all of its methods.
     */
    for (size_t next = 0; inquest.calls.items && next < inquest.callers.count; next++) {
        pair_callees(&inquest, inquest.callers.items[next], true);
        pair_callees(&inquest, inquest.callers.items[next], false);
    }
    vector_free(&inquest.callers);
    table_free(&inquest.calls);
}
