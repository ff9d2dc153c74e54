/* Narrows a complete profile to some threads and stacks. Every format then shows only what is left. */
#pragma once

#include "base/error.h"
#include "profile/labels.h"

/* An empty list or a NULL keeps everything. The expressions are valid POSIX extended ones. */
struct filter {
    id_vector pids, tids;
    string_vector comms;
    label_pairs labels; /* for each of their keys, a sample needs one of the values */
    const char *focus, *ignore;
};

bool filter_keeps_all(const struct filter *filter);

/* By total: whether the filter keeps it. The caller frees the result. */
bool *filter_totals(const struct profile *profile, const struct filter *filter);

/* A new profile, which may have no samples. */
struct profile *profile_filter(const struct profile *profile, const struct filter *filter);

/* For a filter that left nothing: says which test was the last that any sample failed, and lists what was
 * there. */
void filter_explain(const struct profile *profile, const struct filter *filter, struct error *error);
