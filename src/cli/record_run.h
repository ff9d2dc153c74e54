/* --record: a job whose input is a recording that is still being made. */
#pragma once

#include "cli/options.h"
#include "pipeline/outcome.h"
#include "record/recorder.h"

struct live_recording {
    const char *program;
    struct recorder recorder;
    struct record_result result;
};

/* Also installs the handling of signals. The recording then comes on standard input. */
MUST_CHECK bool live_recording_start(struct live_recording *live, const struct options *options,
                                     struct error *error);

/* Adds what befell perf and the program to the outcome. That is NULL if reading failed, with `error` set. */
MUST_CHECK bool live_recording_finish(struct live_recording *live, struct outcome *outcome,
                                      struct error *error);

/* Such as "exited with status 2", or NULL. */
static inline const char *live_program_failure(const struct live_recording *live)
{
    return *live->result.program_failure.message ? live->result.program_failure.message : NULL;
}
