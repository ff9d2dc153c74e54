#include "views/code/hot_code.h"

#include "views/code/code_choice.h"
#include "views/tree/own_code.h"

/* A routine is hot if it has a thousandth of the whole. An instruction takes some 50 bytes of a page. */
enum { HOT_DIVISOR = 1000, MOST_INSTRUCTIONS = 100000 };

static bool is_own_code(const struct profile *profile, const struct excerpt *excerpt)
{
    const struct location *location = &profile->locations.items[excerpt->example];
    return frame_is_own_code(profile, location->module,
                             location_frames(profile, location)[location->frame_count - 1].function);
}

static void note_absent(const char *why, struct findings *notes)
{
    findings_add(notes, (struct finding){.code = FINDING_CODE_LEFT_OUT, .subject = why});
}

/* The kernel's code is seldom at hand, so it is only missed aloud if there is nothing else. */
static void note_unread(const struct code_costs *costs, struct findings *notes)
{
    bool has_any = false;
    vector_each (excerpt, &costs->excerpts)
        has_any |= excerpt->routine != NO_ID;
    vector_each (excerpt, &costs->excerpts)
        if (!has_any ||
            (!costs->modules[excerpt->module].routines.count && is_own_code(costs->profile, excerpt)))
            note_absent(excerpt->problem, notes);
}

static bool take_room(const struct code_routine *routine, size_t *room, struct findings *notes)
{
    if (routine->instruction_count > *room) {
        note_absent("the limit is 100,000 instructions; narrow the profile with --focus or --pid", notes);
        return false;
    }
    *room -= routine->instruction_count;
    return true;
}

struct code_costs *hot_code_new(struct series series, enum weight_kind weight,
                                const struct code_source *source, struct findings *notes)
{
    const uint64_t least = MAX(series_whole(series, weight) / HOT_DIVISOR, 1);
    AUTO_FREE bool *chosen = code_choose_costly(series, weight, least);
    struct code_costs *costs = code_costs_new(series, weight, chosen, source);
    vector_retain(excerpt, &costs->excerpts, excerpt->cost.total >= least);
    note_unread(costs, notes);
    size_t room = MOST_INSTRUCTIONS;
    vector_retain(excerpt, &costs->excerpts,
                  excerpt->routine != NO_ID && take_room(excerpt_routine(costs, excerpt), &room, notes));
    return costs;
}
