/*
 * Inline frames and lines for a batch of addresses.
 *
 * Only the first entry of each unit is read, for its address ranges. The units that hold a wanted address are
 * then shared out among the workers.
 */
#pragma once

#include "binary/dwarf/unit.h"

struct dwarf_lookup;

/* Innermost first. */
struct dwarf_chain {
    const struct dwarf_frame *frames;
    size_t count;
};

/* `info` must outlive the result. */
struct dwarf_lookup *dwarf_lookup_run(const struct debug_info *info, struct symbolize_request request);
void dwarf_lookup_free(struct dwarf_lookup *lookup);

/* For the address at this position of the request. */
struct dwarf_chain dwarf_lookup_chain(const struct dwarf_lookup *lookup, size_t position);

/* What could not be read, with its cure, as a new string that the caller frees; or NULL. */
char *dwarf_lookup_warning(const struct dwarf_lookup *lookup, const char *binary_path);
