/* What tells the rows of a report apart: something of each frame, something of each sample's thread, or both.
 */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* A zeroed one is by function. */
struct breakdown {
    bool by_function, by_line, by_file, by_module;
    string_vector thread_keys; /* "comm", "process", "thread", or the key of a label; borrowed */
};

enum { BREAKDOWN_MOST_THREAD_KEYS = 6 };

MUST_CHECK bool breakdown_add_key(struct breakdown *breakdown, const char *key, struct error *error);

/* Fails, listing the keys that there are, if no thread of the profile has some label. */
MUST_CHECK bool breakdown_check(const struct breakdown *breakdown, const struct profile *profile,
                                struct error *error);

static inline bool breakdown_is_default(const struct breakdown *breakdown)
{
    return !breakdown->by_function && !breakdown->by_line && !breakdown->by_file && !breakdown->by_module &&
           !breakdown->thread_keys.count;
}

static inline bool breakdown_has_names(const struct breakdown *breakdown)
{
    return breakdown->by_function || breakdown->by_line || breakdown_is_default(breakdown);
}

static inline bool breakdown_has_frames(const struct breakdown *breakdown)
{
    return breakdown_has_names(breakdown) || breakdown->by_file || breakdown->by_module;
}
