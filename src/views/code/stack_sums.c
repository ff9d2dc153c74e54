#include "views/code/stack_sums.h"

#include "base/sort.h"

/* By location: whether the lens hides all of its frames. The caller frees it. */
static bool *hidden_locations(struct series series)
{
    const struct profile *profile = series.profile;
    bool *is_hidden = memory_new(profile->locations.count, sizeof *is_hidden);
    if (!series.lens || !series.lens->hidden.count)
        return is_hidden;
    AUTO_FREE bool *hides_name = memory_new(string_count(&profile->strings), sizeof *hides_name);
    vector_each (name, &series.lens->hidden)
        hides_name[string_find(&profile->strings, *name)] = true;
    for (location_id id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        is_hidden[id] = true;
        for (uint32_t i = 0; i < location->frame_count; i++)
            is_hidden[id] &=
                hides_name[profile->functions.items[location_frames(profile, location)[i].function].name];
    }
    return is_hidden;
}

struct cost *stacks_weigh(struct series series, enum weight_kind weight)
{
    const struct profile *profile = series.profile;
    AUTO_FREE bool *is_hidden = hidden_locations(series);
    struct cost *costs = memory_new(profile->stacks.count, sizeof *costs);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        struct cost *cost = &costs[total->stack];
        if (series_has_total(series, id))
            cost->total = cost->self = weight_add(cost->self, total_weight(total, weight));
    }
    for (size_t id = profile->stacks.count; id-- > EMPTY_STACK + 1;) {
        const struct stack stack = profile->stacks.items[id];
        struct cost *parent = &costs[stack.parent];
        parent->total = weight_add(parent->total, costs[id].total);
        if (is_hidden[stack.location]) {
            parent->self = weight_add(parent->self, costs[id].self);
            costs[id] = (struct cost){0};
        }
    }
    return costs;
}

/* Each stack's parent comes before it, and the first is the root. */
static void rank_in_preorder(weighed_stacks *stacks, const uint32_t *parents)
{
    /* A rank is at first the distance from the parent's. */
    for (size_t i = stacks->count; i-- > 1;) {
        struct weighed_stack *own = &stacks->items[i], *parent = &stacks->items[parents[i]];
        own->rank = parent->size + 1;
        parent->size += ++own->size;
    }
    for (size_t i = 1; i < stacks->count; i++)
        stacks->items[i].rank += stacks->items[parents[i]].rank;
}

weighed_stacks stacks_select(const struct profile *profile, const struct cost *costs, const bool *is_wanted)
{
    const struct stack *all = profile->stacks.items;
    AUTO_FREE uint32_t *nearest =
        memory_new(profile->stacks.count, sizeof *nearest); /* selected, at or above */
    weighed_stacks stacks = {0};
    AUTO_FREE id_vector parents = {0};
    vector_extend(&stacks, 1);
    vector_extend(&parents, 1);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const stack_id parent = all[id].parent;
        const uint32_t above = nearest[id] = nearest[parent];
        if ((is_wanted[all[id].location] || (above && is_wanted[all[parent].location])) && costs[id].total) {
            nearest[id] = (uint32_t)stacks.count;
            vector_push(&stacks, (struct weighed_stack){.id = id, .cost = costs[id]});
            vector_push(&parents, above);
        }
    }
    rank_in_preorder(&stacks, parents.items);
    vector_retain(stack, &stacks, stack->id != EMPTY_STACK);
    vector_sort_by_key(&stacks);
    return stacks;
}

struct cost *stacks_sum(const weighed_stacks *stacks, const uint32_t *groups, size_t group_count)
{
    struct cost *sums = memory_new(group_count, sizeof *sums);
    AUTO_FREE uint64_t *covered_until = memory_new(group_count, sizeof *covered_until);
    for (size_t i = 0; i < stacks->count; i++) {
        const struct weighed_stack *stack = &stacks->items[i];
        const uint32_t group = groups[i];
        if (group == NO_ID)
            continue;
        sums[group].self = weight_add(sums[group].self, stack->cost.self);
        if (stack->rank >= covered_until[group]) {
            sums[group].total = weight_add(sums[group].total, stack->cost.total);
            covered_until[group] = stack->rank + stack->size;
        }
    }
    return sums;
}
