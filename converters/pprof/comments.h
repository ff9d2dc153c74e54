/* What pprof has no field for, as comments. */
#pragma once

#include "base/error.h"
#include "converters/pprof/finding_comments.h"
#include "converters/pprof/write/plan.h"

/* How the first of our comments begins. */
#define VERSION_COMMENT "#perfconv\t"

/* What the comments say of the file and not of the profile. A zeroed one says nothing. */
struct archive_facts {
    bool ours;
    bool has_times;
    bool keeps_builds_apart; /* or says where it does not */
    uint32_t base_runs;
    id_vector own_names;                        /* by metric: its name, if its sample type has another */
    TABLE(string_id) metric_names, event_names; /* in step with the profile's metrics and events */
    struct archived_findings findings;
};

void archive_facts_free(struct archive_facts *facts);

/* All but the findings. The plan is that of `tables`, whose metrics begin with the profile's. */
void comments_write(struct comment_list *list, const struct profile *profile, bool has_times,
                    const struct profile *tables, const struct pprof_plan *plan);

/* `base` may be NULL. */
void comments_write_runs(struct comment_list *list, const struct profile *profile,
                         const struct profile *base);

/* Takes in one comment, of any kind. The profile must have its modules, and the metrics that have columns. */
MUST_CHECK bool comment_read(const char *comment, struct profile *profile, struct archive_facts *facts,
                             struct error *error);

/* Between the last comment and the first sample. */
void comments_finish(struct profile *profile, struct archive_facts *facts);
