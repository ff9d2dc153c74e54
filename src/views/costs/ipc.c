#include "views/costs/ipc.h"

#include "base/text.h"

static const char *const cycle_events[] = {"cycles", "cpu-cycles", "cpu_cycles"};
static const char *const instruction_events[] = {"instructions", "inst_retired", "inst_retired.any"};

/* What follows `event` in a name such as "cycles:u" or "armv8_pmuv3/cycles/u"; NULL for another event. */
static const char *modifiers_of(const char *name, const char *event)
{
    const char *slash = strchr(name, '/');
    if (slash && !text_starts_with(name, event))
        name = slash + 1;
    if (!text_starts_with(name, event))
        return NULL;
    const char *rest = name + strlen(event);
    return !*rest || strchr(":/,", *rest) ? rest : NULL;
}

static const char *metric_modifiers(const struct profile *profile, metric_id id,
                                    const char *const events[static 3])
{
    const struct metric *metric = &profile->metrics.items[id];
    const char *modifiers = NULL;
    for (size_t index = 0; index < 3 && !modifiers; index++)
        modifiers = modifiers_of(profile_text(profile, metric->name), events[index]);
    return modifiers;
}

bool ipc_find_metrics(const struct profile *profile, struct ipc_metrics *ipc)
{
    int best_score = -1;
    for (metric_id cycles = 0; cycles < profile->metrics.count; cycles++) {
        const char *cycle_modifiers = metric_modifiers(profile, cycles, cycle_events);
        for (metric_id other = 0; cycle_modifiers && other < profile->metrics.count; other++) {
            const char *modifiers = metric_modifiers(profile, other, instruction_events);
            if (!modifiers)
                continue;
            const struct metric *a = &profile->metrics.items[cycles], *b = &profile->metrics.items[other];
            const bool together =
                (a->group && a->group == b->group) || (a->kind == METRIC_TRACED && b->kind == METRIC_TRACED);
            const int score = 2 * together + text_equal(modifiers, cycle_modifiers);
            if (score > best_score) {
                best_score = score;
                *ipc = (struct ipc_metrics){cycles, other, together};
            }
        }
    }
    return best_score >= 0;
}

struct ipc_slots ipc_find_slots(const struct profile *profile)
{
    struct ipc_slots slots = {0};
    vector_each (metric, &profile->metrics) {
        /* Its name may have a number after it, if an event has the plain one. */
        const char *name = profile_text(profile, metric->name);
        if (metric->call_slot && text_starts_with(name, instruction_events[0]))
            slots.instructions = metric->call_slot;
        if (metric->call_slot && text_starts_with(name, cycle_events[0]))
            slots.cycles = metric->call_slot;
    }
    return slots;
}
