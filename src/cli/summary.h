/* How far the profile can be trusted, in a few lines on standard error. */
#pragma once

#include "pipeline/outcome.h"

enum summary_length {
    SUMMARY_FOLDED, /* it shares the screen with a report */
    SUMMARY_USUAL,
    SUMMARY_VERBOSE,
};

void summary_print(const struct outcome *outcome, enum summary_length length);
