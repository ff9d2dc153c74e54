/*
 * --repeat and --base-command: several recordings, made one after the other before anything is shown.
 *
 * The sides take turns, so that a slow spell of the machine falls on both. Each run is named as it ends,
 * while the files of its generated code are still there.
 */
#pragma once

#include "cli/record_run.h"

static inline bool repeat_is_wanted(const struct options *options)
{
    return options->repeats > 1 || options->job.records_base;
}

/*
 * Fills the outcome's `recorded`. It stops early if a command fails, and `live` is then of that run. On
 * failure, the outcome has what can be rescued. Only while there is one thread.
 */
MUST_CHECK bool repeat_record(const struct options *options, struct live_recording *live,
                              struct progress *progress, struct outcome *outcome, struct error *error);
