/* The checks by which a run that converted its input still fails. */
#pragma once

#include "pipeline/outcome.h"

/* Fills the outcome's `failed_gates`. Its coverage must have been measured. */
void gates_check(const struct gates *gates, struct outcome *outcome);
