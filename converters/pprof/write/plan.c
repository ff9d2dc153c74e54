#include "converters/pprof/write/plan.h"

#include "base/text.h"
#include "converters/pprof/wire.h"

static void numbering_add(struct numbering *numbering, uint32_t id)
{
    if (numbering->ids.items[id])
        return;
    vector_push(&numbering->order, id);
    numbering->ids.items[id] = (uint32_t)numbering->order.count;
}

static void numbering_deinit(struct numbering *numbering)
{
    vector_free(&numbering->order);
    vector_free(&numbering->ids);
}

static void add_columns(struct pprof_plan *plan, const struct profile *profile, metric_id metric)
{
    if (profile->metrics.items[metric].counts_samples)
        vector_push(&plan->columns, (struct column){metric, WEIGHT_SAMPLES});
    plan->weight_columns.items[metric] = (uint32_t)plan->columns.count;
    vector_push(&plan->columns, (struct column){metric, WEIGHT_PERIOD});
}

/* Another tool's metric may have a name that, before any other column, would mean that column's samples. */
static bool looks_like_samples(const struct profile *profile, metric_id id)
{
    const struct metric *metric = &profile->metrics.items[id];
    return !metric->counts_samples && text_ends_with(profile_text(profile, metric->name), SAMPLES_COLUMN);
}

/*
 * The default metric leads, because Go's compiler takes the first column that it recognises. Every sample has
 * a value in every column, so a metric that no sample has gets none.
 */
static void choose_columns(struct pprof_plan *plan, const struct profile *profile, metric_id chosen)
{
    AUTO_FREE bool *has_fired = memory_new(profile->metrics.count, sizeof *has_fired);
    has_fired[chosen] = true;
    vector_each (total, &profile->totals)
        has_fired[total->metric] = true;
    for (metric_id metric = 0; metric < profile->metrics.count; metric++)
        vector_push(&plan->weight_columns, NO_ID);
    if (!looks_like_samples(profile, chosen))
        add_columns(plan, profile, chosen);
    for (metric_id metric = 0; metric < profile->metrics.count; metric++)
        if (has_fired[metric] && metric != chosen && !looks_like_samples(profile, metric))
            add_columns(plan, profile, metric);
    for (metric_id metric = 0; metric < profile->metrics.count; metric++)
        if (has_fired[metric] && looks_like_samples(profile, metric))
            add_columns(plan, profile, metric);
}

/* Pyroscope refuses a sample type with a hyphen, and Parca's queries end one at a colon. */
static void name_types(struct pprof_plan *plan, const struct profile *profile)
{
    vector_each (metric, &profile->metrics)
        string_intern(&plan->names, profile_text(profile, metric->name));
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const char *name = profile_text(profile, profile->metrics.items[id].name);
        AUTO_FREE char *plain = string_format("%s", name);
        for (char *at = plain; plan->weight_columns.items[id] != NO_ID && (at = strpbrk(at, "-:"));)
            *at = '_';
        const size_t taken = string_count(&plan->names);
        const string_id chosen = string_intern(&plan->names, plain);
        vector_push(&plan->type_names, chosen < taken ? name : string_text(&plan->names, chosen));
    }
}

/* Turns a count for each stack into one for the stack and all that it calls. */
static void sum_subtrees(const struct profile *profile, uint32_t *counts)
{
    for (stack_id stack = (stack_id)profile->stacks.count - 1; stack > EMPTY_STACK; stack--)
        counts[profile->stacks.items[stack].parent] += counts[stack];
}

/* A counting sort: each stack is given a range of its parent's, and its own totals follow its children's. */
static void order_totals(struct pprof_plan *plan, const struct profile *profile, uint32_t *subtree_sizes)
{
    uint32_t *next_place = subtree_sizes;
    next_place[EMPTY_STACK] = 0;
    for (stack_id stack = 1; stack < profile->stacks.count; stack++) {
        const uint32_t size = subtree_sizes[stack];
        uint32_t *in_parent = &next_place[profile->stacks.items[stack].parent];
        next_place[stack] = *in_parent;
        *in_parent += size;
    }
    vector_extend(&plan->totals, profile->totals.count);
    for (total_id total = 0; total < profile->totals.count; total++)
        plan->totals.items[next_place[profile->totals.items[total].stack]++] = total;
}

static void count_uses(const struct profile *profile, const uint32_t *subtree_sizes, uint64_t *uses)
{
    for (stack_id stack = 1; stack < profile->stacks.count; stack++)
        uses[profile->stacks.items[stack].location] += subtree_sizes[stack];
}

static int compare_uses(const void *a, const void *b, void *context)
{
    const uint64_t *uses = context;
    const location_id left = *(const location_id *)a, right = *(const location_id *)b;
    return uses[left] != uses[right] ? COMPARE(uses[right], uses[left]) : COMPARE(left, right);
}

/* Most locations are used only a few times, and picking those out is faster than sorting them. */
static id_vector most_used_first(const struct profile *profile, const uint64_t *uses)
{
    enum { FEW_USES = 4 };
    id_vector used = {0};
    for (location_id location = 0; location < profile->locations.count; location++)
        if (uses[location] > FEW_USES)
            vector_push(&used, location);
    vector_sort_with(&used, compare_uses, uses);
    for (uint64_t count = FEW_USES; count > 0; count--)
        for (location_id location = 0; location < profile->locations.count; location++)
            if (uses[location] == count)
                vector_push(&used, location);
    return used;
}

static void number_locations(struct pprof_plan *plan, const struct profile *profile, const uint64_t *uses)
{
    AUTO_FREE id_vector used = most_used_first(profile, uses);
    vector_extend(&plan->locations.ids, profile->locations.count);
    vector_extend(&plan->functions.ids, profile->functions.count);
    vector_each (id, &used) {
        const struct location *location = &profile->locations.items[*id];
        numbering_add(&plan->locations, *id);
        for (uint32_t i = 0; i < location->frame_count; i++)
            numbering_add(&plan->functions, location_frames(profile, location)[i].function);
    }
}

static bool is_program(const struct profile *profile, module_id module)
{
    const char *name = module_name(profile, module);
    return profile->modules.items[module].kind == MODULE_USER && name[0] != '[' &&
           !text_ends_with(name, ".so") && !strstr(name, ".so.");
}

/* pprof names a profile after its first mapping: that should be the program that most stacks run through. */
static void number_modules(struct pprof_plan *plan, const struct profile *profile, const uint64_t *uses)
{
    AUTO_FREE uint64_t *module_uses = memory_new(profile->modules.count, sizeof *module_uses);
    vector_each (location, &plan->locations.order)
        module_uses[profile->locations.items[*location].module] += uses[*location];
    module_uses[NO_MODULE] = 0;

    module_id program = NO_MODULE;
    for (module_id module = 1; module < profile->modules.count; module++)
        if (module_uses[module] > module_uses[program] && is_program(profile, module))
            program = module;
    vector_extend(&plan->modules.ids, profile->modules.count);
    if (program != NO_MODULE)
        numbering_add(&plan->modules, program);
    for (module_id module = 1; module < profile->modules.count; module++)
        if (module_uses[module])
            numbering_add(&plan->modules, module);
}

void pprof_plan_init(struct pprof_plan *plan, const struct write_request *request)
{
    const struct profile *profile = request->profile;
    *plan = (struct pprof_plan){0};
    choose_columns(plan, profile, request->view.metric);
    name_types(plan, profile);

    AUTO_FREE uint64_t *uses = memory_new(profile->locations.count, sizeof *uses);
    AUTO_FREE uint32_t *counts = memory_new(profile->stacks.count, sizeof *counts);
    vector_each (total, &profile->totals)
        counts[total->stack]++;
    sum_subtrees(profile, counts);
    count_uses(profile, counts, uses);
    order_totals(plan, profile, counts);

    if (request->timestamps && profile->calls.count) {
        memset(counts, 0, profile->stacks.count * sizeof *counts);
        vector_each (call, &profile->calls)
            counts[call->stack]++;
        sum_subtrees(profile, counts);
        count_uses(profile, counts, uses);
    }
    number_locations(plan, profile, uses);
    number_modules(plan, profile, uses);
}

void pprof_plan_deinit(struct pprof_plan *plan)
{
    numbering_deinit(&plan->modules);
    numbering_deinit(&plan->functions);
    numbering_deinit(&plan->locations);
    vector_free(&plan->columns);
    vector_free(&plan->weight_columns);
    vector_free(&plan->type_names);
    string_table_free(&plan->names);
    vector_free(&plan->totals);
}
