/* From the inputs to one profile, and from the base, if there is one, to another. */
#pragma once

#include "pipeline/outcome.h"

MUST_CHECK bool load(const struct job *job, const struct workshop *workshop, struct outcome *outcome,
                     struct error *error);
