/* Titles and totals that people and tools put around folded stacks. Ending in a number, they pass for stacks.
 */
#pragma once

#include "converters/folded/line.h"
#include "findings/finding.h"

/* The lines between them. Each one left out becomes a finding. */
struct lines folded_without_titles(struct bytes content, struct findings *findings);
