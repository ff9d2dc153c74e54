/* Narrows a complete profile to some threads and stacks. Every format then shows only what is left. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* An empty list or a NULL keeps everything. The expressions are valid POSIX extended ones. */
struct filter {
    id_vector pids, tids;
    string_vector comms;
    const char *focus, *ignore;
};

/* Fails if nothing is left, listing what was there. Process and thread ids do not apply to a base profile. */
MUST_CHECK bool profile_filter(struct profile *profile, const struct filter *filter, struct error *error);

/* Leaves each location only the function that holds its code. */
void profile_drop_inlines(struct profile *profile);
