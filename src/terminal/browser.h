/* --browse: the report's tables and a flame graph, walked by keys. It has no figures of its own. */
#pragma once

#include "terminal/command.h"

/* Runs until the user quits, and then prints the command line that gives the last view. */
MUST_CHECK bool browse(const struct write_request *request, const struct invocation *invocation,
                       struct error *error);
