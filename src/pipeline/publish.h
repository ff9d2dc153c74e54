/* Writes every output and the JSON summary. If any of them fails, no file is replaced. */
#pragma once

#include "cli/options.h"
#include "cli/summary.h"

/* Completes the summary: its coverage, the gates that failed, and what the writers have to say. */
MUST_CHECK bool publish(const struct options *options, struct summary *summary, struct workers *workers,
                        struct error *error);
