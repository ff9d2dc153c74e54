#include "trace/tallies.h"

#include "resolve/machine/metrics.h"
#include "trace/call_stack.h"

struct trace_metrics {
    metric_id instructions, cycles, branches, calls;
};

static metric_id add_metric(struct profile *profile, const char *name, uint8_t call_slot)
{
    /* A group that no event has: these counts belong together, and with nothing that was sampled. */
    const struct metric metric = {.kind = METRIC_TRACED, .group = UINT32_MAX, .call_slot = call_slot};
    return metrics_add(profile, name, "count", metric);
}

static void add_total(struct profile *profile, const struct tally *tally, stack_id stack, metric_id metric,
                      uint64_t weight)
{
    if (weight)
        profile_add(profile, (struct total){tally->thread, stack, metric, .weight = weight});
}

static void publish(const struct tally *tally, struct modules *modules, const struct trace_metrics *metrics)
{
    struct profile *profile = modules->profile;
    const struct block *block = tally->block;
    if (tally->calls)
        add_total(profile, tally, profile_stack(profile, tally->callers, block->function), metrics->calls,
                  tally->calls);

    /* Cycles that passed where no instruction is known go to the start of the block. */
    const uint32_t parts = tally->runs ? MAX(tally->instruction_count, 1) : 0;
    for (uint32_t i = 0; i < parts && (tally->instruction_count || tally->cycles); i++) {
        const location_id location = modules_locate(modules, block->start.module,
                                                    block->start.offset + block->offsets[i], LOCATION_CODE);
        const stack_id stack = profile_stack(profile, tally->callers, location);
        add_total(profile, tally, stack, metrics->instructions, tally->instruction_count ? tally->runs : 0);
        add_total(profile, tally, stack, metrics->cycles,
                  tally->cycles / parts + (i < tally->cycles % parts));
        add_total(profile, tally, stack, metrics->branches, i + 1 == parts ? tally->branches : 0);
    }
}

bool tallies_publish(const struct tallies *tallies, struct modules *modules, bool has_cycles)
{
    bool any_ran = false;
    vector_each (tally, &tallies->all)
        any_ran |= tally->runs && tally->instruction_count;
    if (!any_ran)
        return false;
    struct trace_metrics metrics = {.instructions =
                                        add_metric(modules->profile, "instructions", COUNT_INSTRUCTIONS + 1)};
    metrics.cycles = has_cycles ? add_metric(modules->profile, "cycles", COUNT_CYCLES + 1) : NO_ID;
    metrics.branches = add_metric(modules->profile, "branches", COUNT_BRANCHES + 1);
    metrics.calls = add_metric(modules->profile, "calls", 0);
    vector_each (tally, &tallies->all)
        publish(tally, modules, &metrics);
    return true;
}

void tallies_free(struct tallies *tallies)
{
    table_free(&tallies->all);
}
