/* Running perf, so that its recording can be converted as it comes. However we end, perf and the program do.
 */
#pragma once

#include "record/request.h"

struct recorder {
    int32_t supervisor_pid;
    int line_fd;
};

/*
 * Returns once perf is recording, with its stream in place of our standard input; the program keeps the old
 * one, and has yet to run. Only while there is one thread, and before any signal's handling is changed.
 */
MUST_CHECK bool recorder_start(struct recorder *recorder, const struct record_request *request,
                               struct error *error);

/* Lets the program run, and the duration begin. */
void recorder_begin(const struct recorder *recorder);

/* Ends the recording and the program, as that signal asks. A signal handler may call it. */
void recorder_stop(const struct recorder *recorder, int signal_number);

/* Waits until all is over. If the stream has not been read to its end, kills what still runs. */
struct record_result recorder_finish(struct recorder *recorder);
