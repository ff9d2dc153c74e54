/* The command line of perf_to_profile, the converter that pprof runs when it is given a perf.data file. */
#pragma once

#include "cli/options.h"

MUST_CHECK bool perf_to_profile_parse(struct options *options, int count, char **arguments,
                                      struct error *error);
