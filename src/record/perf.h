/*
 * perf as a child process. It has a process group of its own, so that only we stop it, and what it says is
 * kept from the user's terminal.
 */
#pragma once

#include "record/child.h"
#include "record/perf_options.h"

/* A descriptor is -1 once it is closed, and `pid` is 0 once the owner has reaped it. */
struct perf {
    pid_t pid;
    int wait_status;
    int records_fd, messages_fd, control_fd, answers_fd;
    bool owes_answer, has_answered;
    char_vector messages;
};

/* Appends what `perf record -h` prints. Fails, with the cure, if there is no perf that works. */
MUST_CHECK bool perf_read_help(const char *path, char_vector *help, struct error *error);

/* What the kernel allows perf, whose file may carry capabilities that we lack. */
struct kernel_abilities perf_abilities(const char *path);

MUST_CHECK bool perf_start(struct perf *perf, const struct plan *plan, pid_t program_pid,
                           struct error *error);

/* perf answers once it is recording, and each time hands over what its buffers hold. */
void perf_ping(struct perf *perf);

/* Starts the events after plan_delay_ms. */
void perf_enable(struct perf *perf);

/* For when the descriptor is readable. */
void perf_take_answer(struct perf *perf);
void perf_take_messages(struct perf *perf);

/* Whether it has said that its buffer was refused. */
bool perf_lacked_memory(const struct perf *perf);

/* Older releases fail on an event that they cannot open. Newer ones say so, and record the others. */
bool perf_dropped_event(struct perf *perf);

/* The gist of its messages as one line, or else its fate. The caller frees it. */
char *perf_complaint(const struct perf *perf);

void perf_free(struct perf *perf);
