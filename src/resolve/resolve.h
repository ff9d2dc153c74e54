/*
 * Turns a recording into a profile.
 *
 * Addresses first, names last: one pass over the records builds stacks of places in files, and then each
 * distinct place is named once.
 */
#pragma once

#include "base/progress.h"
#include "binary/binary.h"
#include "ingest/recording.h"
#include "profile/profile.h"

struct resolve_options {
    const struct read_options *read;
    struct search_options search; /* same_host and same_kernel are worked out from the recording */
    enum name_detail detail;
    bool inject_leaf_callers;
    struct workers *workers;
    struct progress *progress;
};

/* `profile` must be new. Fails if there are no samples, or none that the options keep. */
MUST_CHECK bool resolve_recording(struct recording *recording, const struct resolve_options *options,
                                  struct profile *profile, struct error *error);
