/* --record: a job whose input is a recording that is still being made. */
#pragma once

#include "cli/options.h"
#include "pipeline/outcome.h"
#include "record/recorder.h"

struct live_recording {
    const struct options *options;
    const char *program;
    struct recorder recorder;
    struct record_result result;
    struct destination copy; /* of perf's stream: the job's `recording_path`, a temporary file, or fd -1 */
};

/* What would otherwise fail only once the program has run. Only while there is one thread. */
MUST_CHECK bool live_recording_check(const struct options *options, struct error *error);

/* Also installs the handling of signals. The recording then comes on standard input. */
MUST_CHECK bool live_recording_start(struct live_recording *live, const struct options *options,
                                     struct error *error);

/*
 * Keeps the recording if that was asked for, and adds what befell perf and the program to the outcome.
 * Unless `is_prepared`, the job has failed already, with `error` set.
 */
MUST_CHECK bool live_recording_finish(struct live_recording *live, const struct workshop *workshop,
                                      bool is_prepared, struct outcome *outcome, struct error *error);

/* Such as "exited with status 2", or NULL. */
static inline const char *live_program_failure(const struct live_recording *live)
{
    return *live->result.program_failure.message ? live->result.program_failure.message : NULL;
}
