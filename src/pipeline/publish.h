/* Writes every output and the JSON summary. If any of them fails, no file is replaced. */
#pragma once

#include "pipeline/outcome.h"

/* Completes the outcome: its findings and coverage, the gates that failed, and what the writers have to say.
 */
MUST_CHECK bool publish(const struct job *job, const struct workshop *workshop, struct outcome *outcome,
                        struct error *error);
