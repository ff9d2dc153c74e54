/* Adds complete profiles up into a new one. Give them the same style of names, by the rules of each. */
#pragma once

#include "base/error.h"
#include "profile/copy.h"

/* A zeroed one has no profile yet. */
struct merger {
    struct copier copier;
    bool has_times; /* the first input has */
};

/* Fails, having added nothing, unless profiles_fit. */
MUST_CHECK bool merger_add(struct merger *merger, const struct profile *from, const struct copy_rules *rules,
                           struct error *error);

/* NULL if nothing was added. */
struct profile *merger_finish(struct merger *merger);

/* The merge of one. */
struct profile *profile_copy(const struct profile *from, const struct copy_rules *rules);

/*
 * Whether they have a metric in common, and none in two units. The error names them, and says that `other`
 * cannot be "added to" or whatever else the verb is.
 */
MUST_CHECK bool profiles_fit(const struct profile *profile, const struct profile *other, const char *verb,
                             struct error *error);
