/*
 * What pprof has no field for, as comments that its tools keep and do not show.
 *
 * A comment is "#", a keyword and fields, with tabs between. It refers to things by name and never by id, so
 * that it outlives pprof's renumbering. Readers skip keywords and trailing fields that they do not know: the
 * version rises only if an older reader would misread the file. docs/pprof.md lists the keywords.
 */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* How the first of our comments begins. */
#define VERSION_COMMENT "#perfconv\t"

/* The comments that describe the file and not the profile. */
struct archive_facts {
    bool ours;
    bool has_times;
    uint64_t first_sample_ns;
    size_t event_comments, warning_comments; /* read so far */
};

/* Interns the comments in `strings` and appends their ids; `modules` are those that the file holds. */
void comments_write(const struct profile *profile, const struct archive_facts *facts,
                    const id_vector *modules, struct string_table *strings, u64_vector *ids);

/* Takes in one comment, of any kind. The profile's metrics and modules must be there already. */
MUST_CHECK bool comment_read(const char *comment, struct profile *profile, struct archive_facts *facts,
                             struct error *error);
