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
#include "profile/selection.h"

struct machine;

/* Whatever else gets samples out of a recording, as the decoding of hardware traces does. */
struct record_follower {
    void *(*start)(struct machine *machine);
    /* For every record but samples, after the machine has taken it in. */
    void (*note)(void *state, const struct record *record);
    /* Adds to the profile before anything is named, and frees the state. */
    void (*finish)(void *state, struct selection *selection, struct progress *progress);
};

struct resolve_options {
    struct search_options search; /* same_host and same_kernel are worked out from the recording */
    enum name_detail detail;
    enum unnamed_detail unnamed;
    bool inject_leaf_callers;
    struct workers *workers;
    struct progress *progress;
};

/* `profile` must be new, and may stay without samples. Fails if there were some, and `read` keeps none. */
MUST_CHECK bool resolve_recording(struct recording *recording, const struct read_options *read,
                                  const struct resolve_options *options,
                                  const struct record_follower *follower, struct profile *profile,
                                  struct error *error);
