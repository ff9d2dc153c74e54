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

weighed_stacks stacks_weigh(struct series series, enum weight_kind weight)
{
    const struct profile *profile = series.profile;
    const size_t count = profile->stacks.count;
    AUTO_FREE bool *is_hidden = hidden_locations(series);
    weighed_stacks stacks = {0};
    vector_extend(&stacks, count);
    for (total_id id = 0; id < profile->totals.count; id++) {
        const struct total *total = &profile->totals.items[id];
        struct cost *cost = &stacks.items[total->stack].cost;
        if (series_has_total(series, id))
            cost->total = cost->self = weight_add(cost->self, total_weight(total, weight));
    }
    /* A rank is at first the distance from the parent's. */
    for (size_t id = count; id-- > EMPTY_STACK + 1;) {
        const struct stack stack = profile->stacks.items[id];
        struct weighed_stack *own = &stacks.items[id], *parent = &stacks.items[stack.parent];
        own->id = (stack_id)id;
        own->rank = parent->size + 1;
        parent->size += ++own->size;
        parent->cost.total = weight_add(parent->cost.total, own->cost.total);
        if (is_hidden[stack.location]) {
            parent->cost.self = weight_add(parent->cost.self, own->cost.self);
            own->cost = (struct cost){0};
        }
    }
    for (size_t id = EMPTY_STACK + 1; id < count; id++)
        stacks.items[id].rank += stacks.items[profile->stacks.items[id].parent].rank;
    vector_retain(stack, &stacks, stack->id != EMPTY_STACK && stack->cost.total);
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
