#include "views/code/code_choice.h"

#include "base/pattern.h"
#include "views/code/stack_sums.h"
#include "views/identity/roster.h"

bool *code_choose_matching(const struct profile *profile, const regex_t *functions)
{
    AUTO_FREE bool *matches = memory_new(profile->functions.count, sizeof *matches);
    for (function_id id = 0; id < profile->functions.count; id++)
        matches[id] = pattern_matches(functions, profile_text(profile, profile->functions.items[id].name));
    bool *chosen = memory_new(profile->frames.count, sizeof *chosen);
    for (size_t i = 0; i < profile->frames.count; i++)
        chosen[i] = matches[profile->frames.items[i].function];
    return chosen;
}

static string_id outermost_name(const struct profile *profile, const struct location *location)
{
    return profile->functions.items[profile->frames.items[location_outermost_frame(location)].function].name;
}

/* Namesakes and the levels of a recursion are added up, which only errs towards choosing too many. */
bool *code_choose_costly(struct series series, enum weight_kind weight, uint64_t least)
{
    const struct profile *profile = series.profile;
    AUTO_FREE struct cost *of_stack = stacks_weigh(series, weight);
    AUTO_FREE uint64_t *of_name = memory_new(string_count(&profile->strings), sizeof *of_name);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
        const string_id name =
            outermost_name(profile, &profile->locations.items[profile->stacks.items[id].location]);
        of_name[name] = weight_add(of_name[name], of_stack[id].total);
    }
    bool *chosen = memory_new(profile->frames.count, sizeof *chosen);
    vector_each (location, &profile->locations)
        chosen[location_outermost_frame(location)] = of_name[outermost_name(profile, location)] >= least;
    return chosen;
}
