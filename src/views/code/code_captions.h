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

/*
 * What the text of one of a routine's instructions leaves unsaid: where it leads, or else what ran below it.
 * It may be empty. Callees have their shares of `whole`, unless that is 0.
 */
const char *instruction_remark(const struct code_costs *costs, const struct excerpt *excerpt, uint32_t index,
                               uint64_t whole, struct arena *arena);
