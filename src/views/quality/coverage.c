#include "views/quality/coverage.h"

static bool *find_unnamed_locations(const struct profile *profile)
{
    bool *unnamed = memory_new(profile->locations.count, sizeof *unnamed);
    for (size_t i = 0; i < profile->locations.count; i++)
        unnamed[i] = profile->locations.items[i].kind < LOCATION_HIDDEN &&
                     location_is_unnamed(profile, &profile->locations.items[i]);
    return unnamed;
}

/* Unmapped callers are left out: they are where a chain broke, which no file would cure. */
static module_id *find_obscuring_modules(const struct profile *profile, const bool *unnamed)
{
    module_id *modules = memory_new(profile->stacks.count, sizeof *modules);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const struct stack *stack = &profile->stacks.items[id];
        const module_id own =
            unnamed[stack->location] ? profile->locations.items[stack->location].module : NO_MODULE;
        modules[id] = own != NO_MODULE ? own : modules[stack->parent];
    }
    return modules;
}

static int compare_heavier_first(const void *a, const void *b, void *profile)
{
    const struct module_coverage *left = a, *right = b;
    int order = COMPARE(right->weight, left->weight);
    order = order ? order : strcmp(module_name(profile, left->module), module_name(profile, right->module));
    return order ? order : COMPARE(left->module, right->module);
}

/* "[preempted]" and "[blocked]" say nothing of whether the code above them has a name. */
static stack_id without_state(const struct profile *profile, stack_id id)
{
    const struct stack *stack = &profile->stacks.items[id];
    return id != EMPTY_STACK && stack->parent != EMPTY_STACK &&
                   profile->locations.items[stack->location].kind >= LOCATION_PREEMPTED
               ? stack->parent
               : id;
}

static void add(uint64_t *sum, uint64_t amount)
{
    *sum = weight_add(*sum, amount);
}

struct coverage coverage_measure(const struct profile *profile, const struct view *view)
{
    AUTO_FREE bool *unnamed = find_unnamed_locations(profile);
    AUTO_FREE module_id *obscuring = find_obscuring_modules(profile, unnamed);
    struct coverage coverage = {0};
    vector_reserve(&coverage.modules, profile->modules.count);
    for (module_id id = 0; id < profile->modules.count; id++)
        vector_push(&coverage.modules, (struct module_coverage){id});
    vector_each (total, &profile->totals) {
        if (total->metric != view->metric)
            continue;
        const stack_id stack = without_state(profile, total->stack);
        const location_id leaf = profile->stacks.items[stack].location;
        const bool is_named = stack != EMPTY_STACK && !unnamed[leaf];
        const module_id own = stack != EMPTY_STACK ? profile->locations.items[leaf].module : NO_MODULE;
        const uint64_t weight = total_weight(total, view->weight);
        add(&coverage.modules.items[own].samples, total->samples);
        add(&coverage.modules.items[own].weight, weight);
        add(&coverage.modules.items[own].named, is_named ? weight : 0);
        if (!is_named || obscuring[total->stack] != NO_MODULE)
            add(&coverage.modules.items[is_named ? obscuring[total->stack] : own].obscured, weight);
    }
    vector_retain(module, &coverage.modules, module->samples || module->weight || module->obscured);
    vector_sort_with(&coverage.modules, compare_heavier_first, profile);
    vector_each (module, &coverage.modules) {
        add(&coverage.samples, module->samples);
        add(&coverage.weight, module->weight);
        add(&coverage.named, module->named);
    }
    return coverage;
}

void coverage_free(struct coverage *coverage)
{
    vector_free(&coverage->modules);
}

double coverage_percent(const struct coverage *coverage)
{
    return coverage->weight ? 100.0 * (double)coverage->named / (double)coverage->weight : 100.0;
}
