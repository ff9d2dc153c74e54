/* The fields of events that a job names: asking readers for them, and checking that they came. */
#pragma once

#include "pipeline/job.h"

/* For --field. */
void job_keep_field(struct job *job, const char *name, struct arena *arena);

/* Has readers keep what --weight and --field name, and the keys of --by and --where that may be fields. */
void job_settle_fields(struct job *job);

bool job_wants_data(const struct job *job);

/* Fails, listing the fields that there are, if one that the job names gave no label. */
MUST_CHECK bool fields_check(const struct job *job, const struct profile *profile, struct error *error);

/* As metric_choose does, but among the metrics that were weighed by --weight FIELD, or have the job's fields.
 */
MUST_CHECK bool fields_choose_metric(const struct job *job, const struct profile *profile, metric_id *metric,
                                     struct error *error);
