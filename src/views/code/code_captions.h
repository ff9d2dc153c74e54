/* The words around instructions, which the report and the page share. */
#pragma once

#include "views/code/code_costs.h"

#define SKID_NOTE "A sample usually lands just after the slow instruction."

static inline bool series_has_skid(struct series series)
{
    const enum metric_kind kind = series.profile->metrics.items[series.metric].kind;
    return kind == METRIC_SAMPLED || kind == METRIC_WALL;
}

/* Such as "parse in app at 1150", or "hash, inlined into parse in app at 1150". */
const char *excerpt_title(const struct code_costs *costs, const struct excerpt *excerpt, struct arena *arena);

/* Where a direct jump or call leads, such as "back to line 10" or "parse"; else empty. */
const char *instruction_destination(const struct machine_code *code,
                                    const struct code_instruction *instruction, struct arena *arena);

/* What ran below it, with shares of `whole` if there are several. It may be empty. */
const char *instruction_callees(const struct code_costs *costs, const struct instruction_cost *caller,
                                uint64_t whole, struct arena *arena);
