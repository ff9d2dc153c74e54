/* Sets of labels: what else a sample is known by, such as its cgroup or what another tool tagged it with. */
#pragma once

#include "profile/profile.h"

typedef VECTOR(struct label) label_vector;

/* A label as a user spells it. */
struct label_pair {
    const char *key, *value;
};
typedef VECTOR(struct label_pair) label_pairs;

/* The set of these labels, whatever their order and their `rest`. Leaves the vector empty. */
label_set labels_intern(struct profile *profile, label_vector *labels);

/* The set with this label in the place of any with its key. */
label_set labels_with(struct profile *profile, label_set set, struct label_pair added);

/* Whether a thread ran, was blocked, or was preempted. */
#define STATE_LABEL "state"

/* The order of a set, which follows from content. */
int labels_compare(const struct profile *profile, const struct label *a, const struct label *b);

static inline const struct label *labels_first(const struct profile *profile, label_set set)
{
    return set == NO_LABELS ? NULL : &profile->labels.items[set - 1];
}

#define labels_each(item, profile, set)                                                                      \
    for (const struct label *item = labels_first(profile, set); item;                                        \
         (item) = labels_first(profile, (item)->rest))

/* Whether a key is one of those under which a thread's own ids and names pass for labels. */
bool label_key_is_of_thread(const char *key);

/* Whose a total or a call is. */
struct owner {
    thread_id thread;
    label_set labels;
};

static inline struct owner total_owner(const struct total *total)
{
    return (struct owner){total->thread, total->labels};
}

/* Appends to `values` all that an owner has under a key, as text that lives in the profile or in `arena`. */
void owner_values(const struct profile *profile, struct owner owner, const char *key, string_vector *values,
                  struct arena *arena);
