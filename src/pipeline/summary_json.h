/* How far the profile can be trusted, for programs. */
#pragma once

#include "pipeline/outcome.h"

void summary_write_json(const struct outcome *outcome, struct output *output);
