/* Deciding, before any work is done, what each output is and whether it may be written. */
#pragma once

#include "cli/options.h"

/* Gives each target its format, and adds the default target if there is none. An error is wrong usage. */
MUST_CHECK bool targets_settle(struct options *options, struct error *error);

/* Fails if the folder of an output is missing or closed, so that a piped recording is not read in vain. */
MUST_CHECK bool targets_check_writable(const struct options *options, struct error *error);

bool target_is_terminal(const struct target *target);
