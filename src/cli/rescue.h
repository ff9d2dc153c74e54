/* A run that was recorded may not be repeatable, so a job that fails after it still leaves an archive. */
#pragma once

#include "pipeline/outcome.h"

/* Whether the job drops samples as it reads, so that all of them can only be had by reading again. */
bool rescue_needs_copy(const struct job *job);

/* For such a job: makes all that this copy of the recording holds the unfiltered profile of the outcome. */
void rescue_read_copy(const struct job *job, const struct workshop *workshop, int copy_fd,
                      struct outcome *outcome);

/* Writes the outcome's unfiltered profile to a new file, and tells where. Nothing if it has no sample. */
void rescue_write(const struct outcome *outcome);
