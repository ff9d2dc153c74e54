/*
 * Inline frames and lines for a batch of addresses.
 *
 * Only the first entry of each unit is read, for its address ranges. The units that hold a wanted address are
 * then shared out among the workers.
 */
#pragma once

#include "binary/dwarf/unit.h"
#include "findings/finding.h"

struct inline_lookup;

/* Innermost first. */
struct inline_chain {
    const struct inline_frame *frames;
    size_t count;
};

/* `info` must outlive the result. */
struct inline_lookup *inline_lookup_run(const struct debug_info *info, const struct symbol_table *symbols,
                                        struct symbolize_request request);
void inline_lookup_free(struct inline_lookup *lookup);

/* For the address at this position of the request. */
struct inline_chain inline_lookup_chain(const struct inline_lookup *lookup, size_t position);

/* What could not be read, or FINDING_NONE. Valid until the lookup is freed. */
struct finding inline_lookup_finding(const struct inline_lookup *lookup, const char *binary_path);
