/*
 * The whole job, with no terminal in it:
 *
 *   load -> select -> compare | publish, gates
 *
 * It comes in two halves, so that a caller can clear the screen before anything is written.
 */
#pragma once

#include "pipeline/outcome.h"
#include "pipeline/publish.h"

/* All that comes before publish. The caller frees the outcome, even on failure. */
MUST_CHECK bool prepare(const struct job *job, const struct workshop *workshop, struct outcome *outcome,
                        struct error *error);
