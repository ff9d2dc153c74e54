/* Applies the filters to both sides, and chooses the metric to show. */
#pragma once

#include "pipeline/outcome.h"

/* Fails if nothing is left, listing what was there. */
MUST_CHECK bool select_samples(const struct job *job, struct outcome *outcome, struct error *error);
