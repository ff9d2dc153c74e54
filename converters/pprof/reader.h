/*
 * Reads a pprof profile, ours or another tool's.
 *
 * The file's default sample type becomes the first metric. Negative values, which is how pprof marks the base
 * of a comparison, go to metrics with `is_base`.
 */
#pragma once

#include "base/input.h"
#include "profile/profile.h"

enum pprof_origin {
    PPROF_OURS,
    PPROF_FOREIGN, /* its function names are as that tool left them: perhaps mangled, or with parameters */
};

/*
 * `profile` must be new. This is the reader of last resort: its error for a file of another kind says that it
 * is neither perf.data nor pprof. Messages leave out the input's name.
 */
MUST_CHECK bool pprof_read(struct input *input, const struct read_options *options, struct profile *profile,
                           enum pprof_origin *origin, struct error *error);
