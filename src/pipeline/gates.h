/* The checks by which a run that converted its input still fails. */
#pragma once

#include "cli/options.h"
#include "cli/summary.h"

/* Fills the summary's `failed_gates`. Its coverage must have been measured. */
void gates_check(const struct gates *gates, struct summary *summary);
