/* The findings that are true of the samples shown. NO_ID as a metric stands for all of them together. */
#pragma once

#include "views/quality/coverage.h"

/* Adds those that the marks of the samples give. */
void findings_of_marks(struct series series, struct findings *found);

/* Adds those of the profile's own findings that are not about modules which no stack passes through. */
void findings_held(struct series series, struct findings *found);

/* Adds both kinds in the order of telling, with their shares, and with what different tasks had added up. */
void findings_tell(struct series series, const struct findings *held, const struct findings *of_marks,
                   struct findings *shown);

/* All three steps. */
void findings_shown(struct series series, bool is_base, struct findings *shown);

/* A sum that the JSON summary and archives give under a name of its own. */
struct finding_counter {
    const char *name;
    enum finding_topic topic;
    enum finding_code usual; /* stands for what an archive counts and does not explain */
};

enum { FINDING_COUNTERS = 5 };
extern const struct finding_counter finding_counters[FINDING_COUNTERS];

/* That the module lacks names, and why. Its strings are the profile's and the arena's. */
struct finding finding_of_unnamed(const struct profile *profile, const struct coverage *coverage,
                                  const struct module_coverage *module, struct arena *arena);
