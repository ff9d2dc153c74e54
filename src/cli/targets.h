/* Deciding, before any work is done, what each output is and whether it may be written. */
#pragma once

#include "base/error.h"
#include "pipeline/job.h"

/* Gives each target its format, which is `format` unless that is NULL, and adds the default target if there
 * is none. An error is wrong usage. */
MUST_CHECK bool targets_settle(struct job *job, const char *format, struct error *error);

/* Fails if the folder of an output is missing or closed, so that a piped recording is not read in vain. */
MUST_CHECK bool targets_check_writable(const struct job *job, struct error *error);

/* That of standard output. */
struct terminal describe_terminal(void);
