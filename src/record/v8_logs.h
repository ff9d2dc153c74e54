/*
 * With a perf map, each thread of Node.js also starts isolate-ADDRESS-PID-v8.log in the current folder, and
 * no setting of the environment prevents that. One that holds anything the user asked for is never removed.
 */
#pragma once

#include "base/string_table.h"

/* A zeroed one is empty. */
struct v8_logs {
    struct string_table folders;
    TABLE(int32_t) pids;
};

/* Notes that the process may have logs where it is now. Gives that folder, or NULL if it is gone. */
const char *v8_logs_note(struct v8_logs *logs, int32_t pid);

/* Removes those in a folder. A process goes on writing to its own, which no longer has a name. */
void v8_logs_sweep(const struct v8_logs *logs, const char *folder);

/* Sweeps every folder that was noted, and our own. */
void v8_logs_finish(struct v8_logs *logs);
