/* From the inputs to one profile, and from the base, if there is one, to another. */
#pragma once

#include "pipeline/outcome.h"

MUST_CHECK bool load(const struct job *job, const struct workshop *workshop, struct outcome *outcome,
                     struct error *error);

/* A job that only loads all of this input, and names it as `job` would. It borrows from both. */
struct job job_of_one_input(const struct job *job, const char **path);

/* Of the folders and files to search. `load` begins with this; a caller may want to know sooner. */
MUST_CHECK bool load_check_paths(const struct job *job, struct error *error);
