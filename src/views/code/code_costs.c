#include "views/code/code_costs.h"

#include "base/sort.h"
#include "views/code/stack_sums.h"

static const char NO_ADDRESSES[] = "its samples have no addresses in any file";
static const char ONLY_FUNCTION[] = "these samples tell the function, but not the instruction";
static const char NOT_DELIMITED[] = "no symbol or unwind table says where this code begins";
static const char NOT_CARRIED[] = "the archive lacks this code; pass the build that ran with --binary-dir";

/* A chosen location that has some cost. */
struct spot {
    uint64_t offset;
    location_id location;
    uint32_t frame; /* its outermost chosen one */
};

typedef VECTOR(struct spot) spot_vector;

struct excerpt_key {
    module_id module;
    uint32_t routine;
    string_id name; /* without a routine: the function's */
};

struct gatherer {
    struct code_costs *costs;
    struct cost *of_stack;
    weighed_stacks stacks;          /* only those that bear on an excerpt */
    TABLE(struct excerpt_key) keys; /* in step with the excerpts */
    uint32_t *excerpt_of_location;  /* NO_ID unless it is a spot */
};

static string_id frame_name(const struct profile *profile, uint32_t frame)
{
    return profile->functions.items[profile->frames.items[frame].function].name;
}

/* Why it is at no instruction, or NULL. Inputs without addresses give the offset 0, where no code lies. */
static const char *vagueness(const struct location *location)
{
    if (location->kind != LOCATION_CODE)
        return ONLY_FUNCTION;
    return location->module == NO_MODULE || !location->offset ? NO_ADDRESSES : NULL;
}

/* By module. The caller frees the array and each vector. */
static spot_vector *find_spots(const struct gatherer *gatherer, const bool *chosen)
{
    const struct profile *profile = gatherer->costs->profile;
    AUTO_FREE bool *has_cost = memory_new(profile->locations.count, sizeof *has_cost);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++)
        if (gatherer->of_stack[id].total)
            has_cost[profile->stacks.items[id].location] = true;
    spot_vector *spots = memory_new(profile->modules.count, sizeof *spots);
    for (location_id id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        uint32_t frame = location_outermost_frame(location);
        while (frame > location->first_frame && !chosen[frame])
            frame--;
        if (has_cost[id] && chosen[frame] && !location_is_marker(location))
            vector_push(&spots[location->module], (struct spot){location->offset, id, frame});
    }
    return spots;
}

/* Returns why a spot may be in no routine. */
static const char *read_module(struct code_costs *costs, module_id module, const spot_vector *spots,
                               const struct code_source *source)
{
    struct code_request request = {costs->profile, module, .wants_text = true};
    vector_each (spot, spots)
        if (!vagueness(&costs->profile->locations.items[spot->location]))
            vector_push(&request.offsets, spot->offset);
    struct machine_code *code = &costs->modules[module];
    struct error error;
    const char *problem = NULL;
    if (request.offsets.count && !source->read(source, &request, code, &error)) {
        machine_code_free(code);
        problem = arena_string(&costs->arena, error.message);
    }
    vector_free(&request.offsets);
    return problem ? problem : code->is_carried ? NOT_CARRIED : NOT_DELIMITED;
}

static void add_spot(struct gatherer *gatherer, struct spot spot, const char *problem)
{
    struct code_costs *costs = gatherer->costs;
    const struct location *location = &costs->profile->locations.items[spot.location];
    const struct machine_code *code = &costs->modules[location->module];
    const char *vague = vagueness(location);
    const uint32_t outermost = location_outermost_frame(location);
    struct excerpt_key key = {location->module, vague ? NO_ID : machine_code_routine_at(code, spot.offset)};
    key.name = key.routine == NO_ID ? frame_name(costs->profile, outermost) : 0;
    const uint32_t id = table_intern(&gatherer->keys, &key, sizeof key);
    if (id == costs->excerpts.count) {
        const size_t first = costs->instructions.count;
        vector_push(&costs->excerpts, (struct excerpt){key.module, key.routine, vague ? vague : problem,
                                                       spot.location, frame_name(costs->profile, spot.frame),
                                                       .first_instruction = (uint32_t)first});
        if (key.routine != NO_ID)
            vector_extend(&costs->instructions, first + code->routines.items[key.routine].instruction_count);
    }
    if (spot.frame == outermost)
        costs->excerpts.items[id].inlined = 0;
    gatherer->excerpt_of_location[spot.location] = id;
}

/* Also those that were not chosen, so that no instruction is shown cheaper than it was. */
static void place_locations(struct gatherer *gatherer)
{
    struct code_costs *costs = gatherer->costs;
    for (location_id id = 0; id < costs->profile->locations.count; id++) {
        const struct location *location = &costs->profile->locations.items[id];
        const struct machine_code *code = &costs->modules[location->module];
        const struct excerpt_key key = {location->module, machine_code_routine_at(code, location->offset)};
        const uint32_t at = key.routine == NO_ID || vagueness(location)
                                ? NO_ID
                                : table_find(&gatherer->keys, &key, sizeof key);
        if (at == NO_ID)
            continue;
        const uint32_t instruction = costs->excerpts.items[at].first_instruction +
                                     machine_code_instruction_at(code, location->offset) -
                                     code->routines.items[key.routine].first_instruction;
        costs->instruction_of_location[id] = instruction;
        costs->instructions.items[instruction].is_chosen |= gatherer->excerpt_of_location[id] != NO_ID;
    }
}

static struct cost *sum_by_location(const struct gatherer *gatherer, const uint32_t *group_of_location,
                                    size_t group_count)
{
    const struct stack *stacks = gatherer->costs->profile->stacks.items;
    AUTO_FREE uint32_t *groups = memory_new(gatherer->stacks.count, sizeof *groups);
    for (size_t i = 0; i < gatherer->stacks.count; i++)
        groups[i] = group_of_location[stacks[gatherer->stacks.items[i].id].location];
    return stacks_sum(&gatherer->stacks, groups, group_count);
}

static void weigh(struct gatherer *gatherer)
{
    struct code_costs *costs = gatherer->costs;
    AUTO_FREE bool *is_wanted = memory_new(costs->profile->locations.count, sizeof *is_wanted);
    for (location_id id = 0; id < costs->profile->locations.count; id++)
        is_wanted[id] =
            costs->instruction_of_location[id] != NO_ID || gatherer->excerpt_of_location[id] != NO_ID;
    gatherer->stacks = stacks_select(costs->profile, gatherer->of_stack, is_wanted);
    AUTO_FREE struct cost *of_instructions =
        sum_by_location(gatherer, costs->instruction_of_location, costs->instructions.count);
    for (size_t i = 0; i < costs->instructions.count; i++)
        costs->instructions.items[i].cost = of_instructions[i];
    AUTO_FREE struct cost *of_excerpts =
        sum_by_location(gatherer, gatherer->excerpt_of_location, costs->excerpts.count);
    for (size_t i = 0; i < costs->excerpts.count; i++)
        costs->excerpts.items[i].cost = of_excerpts[i];
}

static int compare_callees(const void *left, const void *right, void *profile)
{
    const struct callee *a = left, *b = right;
    int order = COMPARE(a->instruction, b->instruction);
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : strcmp(profile_text(profile, a->name), profile_text(profile, b->name));
}

static void find_callees(const struct gatherer *gatherer)
{
    struct code_costs *costs = gatherer->costs;
    const struct profile *profile = costs->profile;
    AUTO_FREE uint32_t *groups = no_ids(gatherer->stacks.count);
    for (size_t i = 0; i < gatherer->stacks.count; i++) {
        const struct stack stack = profile->stacks.items[gatherer->stacks.items[i].id];
        if (stack.parent == EMPTY_STACK)
            continue;
        const struct callee callee = {
            costs->instruction_of_location[profile->stacks.items[stack.parent].location],
            frame_name(profile, location_outermost_frame(&profile->locations.items[stack.location]))};
        if (callee.instruction != NO_ID)
            groups[i] = table_intern(&costs->callees, &callee, KEY_THROUGH(struct callee, name));
    }
    AUTO_FREE struct cost *sums = stacks_sum(&gatherer->stacks, groups, costs->callees.count);
    for (size_t i = 0; i < costs->callees.count; i++)
        costs->callees.items[i].weight = sums[i].total;
    table_drop_index(&costs->callees);
    vector_sort_with(&costs->callees, compare_callees, profile);
    for (size_t i = costs->callees.count; i-- > 0;) {
        struct instruction_cost *caller = &costs->instructions.items[costs->callees.items[i].instruction];
        caller->first_callee = (uint32_t)i;
        caller->callee_count++;
    }
}

static int compare_excerpts(const void *left, const void *right, void *context)
{
    const struct profile *profile = context;
    const struct excerpt *a = left, *b = right;
    const struct module *x = &profile->modules.items[a->module], *y = &profile->modules.items[b->module];
    const struct location *here = &profile->locations.items[a->example],
                          *there = &profile->locations.items[b->example];
    int order = COMPARE(b->cost.total, a->cost.total);
    order = order ? order : strcmp(profile_text(profile, x->path), profile_text(profile, y->path));
    order = order ? order : strcmp(profile_text(profile, x->build_id), profile_text(profile, y->build_id));
    order = order ? order : COMPARE(here->offset, there->offset);
    return order ? order : COMPARE(a->example, b->example);
}

struct code_costs *code_costs_new(struct series series, enum weight_kind weight, const bool *chosen,
                                  const struct code_source *source)
{
    const struct profile *profile = series.profile;
    struct code_costs *costs = memory_new(1, sizeof *costs);
    *costs = (struct code_costs){profile, memory_new(profile->modules.count, sizeof *costs->modules),
                                 .instruction_of_location = no_ids(profile->locations.count)};
    struct gatherer gatherer = {costs, stacks_weigh(series, weight),
                                .excerpt_of_location = no_ids(profile->locations.count)};
    AUTO_FREE spot_vector *spots = find_spots(&gatherer, chosen);
    for (module_id module = 0; module < profile->modules.count; module++) {
        vector_sort_by_key(&spots[module]);
        const char *problem = read_module(costs, module, &spots[module], source);
        vector_each (spot, &spots[module])
            add_spot(&gatherer, *spot, problem);
        vector_free(&spots[module]);
    }
    place_locations(&gatherer);
    weigh(&gatherer);
    find_callees(&gatherer);
    vector_sort_with(&costs->excerpts, compare_excerpts, profile);
    free(gatherer.of_stack);
    vector_free(&gatherer.stacks);
    table_free(&gatherer.keys);
    free(gatherer.excerpt_of_location);
    return costs;
}

void code_costs_free(struct code_costs *costs)
{
    if (!costs)
        return;
    for (module_id module = 0; module < costs->profile->modules.count; module++)
        machine_code_free(&costs->modules[module]);
    free(costs->modules);
    vector_free(&costs->excerpts);
    vector_free(&costs->instructions);
    table_free(&costs->callees);
    free(costs->instruction_of_location);
    arena_free(&costs->arena);
    free(costs);
}
