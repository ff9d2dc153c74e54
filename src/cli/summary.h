/* How far the profile can be trusted, in a few lines on standard error. */
#pragma once

#include "pipeline/outcome.h"

void summary_print(const struct outcome *outcome, bool verbose);
