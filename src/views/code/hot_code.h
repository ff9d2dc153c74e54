/* The code that --embed-code puts in a page or an archive. */
#pragma once

#include "views/code/code_costs.h"

/* Every excerpt has a routine. `notes` learn of hot code that is left out. */
struct code_costs *hot_code_new(struct series series, enum weight_kind weight,
                                const struct code_source *source, struct findings *notes);
