/* What pprof has no field for, as comments. */
#pragma once

#include "base/error.h"
#include "converters/pprof/findings.h"

/* How the first of our comments begins. */
#define VERSION_COMMENT "#perfconv\t"

/* What the comments say of the file and not of the profile. A zeroed one says nothing. */
struct archive_facts {
    bool ours;
    bool has_times;
    size_t event_comments; /* read so far */
    struct archived_findings findings;
};

/* All but the findings. `modules` are those that the file holds, by their ids in `tables`. */
void comments_write(struct comment_list *list, const struct profile *profile, bool has_times,
                    const struct profile *tables, const id_vector *modules);

/* Takes in one comment, of any kind. The profile's metrics and modules must be there already. */
MUST_CHECK bool comment_read(const char *comment, struct profile *profile, struct archive_facts *facts,
                             struct error *error);
