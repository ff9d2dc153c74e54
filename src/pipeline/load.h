/* From the inputs on the command line to one profile, merged, filtered and with its base. */
#pragma once

#include "base/progress.h"
#include "cli/options.h"

/* NULL on failure. */
struct profile *load_profile(const struct options *options, struct workers *workers,
                             struct progress *progress, struct error *error);
