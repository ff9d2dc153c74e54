/*
 * perf as a child process. It has a process group of its own, so that only we stop it, and what it says is
 * kept from the user's terminal.
 */
#pragma once

#include "record/child.h"
#include "record/perf_options.h"

#define INSTALL_PERF                                                                                         \
    "install it (Debian: `apt install linux-perf`; Ubuntu: `apt install linux-tools-$(uname -r)`; Fedora: "  \
    "`dnf install perf`), or set PERF to its path"

/* A descriptor is -1 once it is closed, and `pid` is 0 once the owner has reaped it. */
struct perf {
    pid_t pid;
    int wait_status;
    int records_fd, messages_fd, control_fd, answers_fd;
    bool owes_answer, has_answered;
    char_vector messages;
};

/* Runs these words to their end. All that perf prints becomes its messages. */
MUST_CHECK bool perf_consult(struct perf *perf, const string_vector *words, struct error *error);

MUST_CHECK bool perf_start(struct perf *perf, const struct plan *plan, pid_t program_pid,
                           struct error *error);

/* perf answers once it is recording, and each time hands over what its buffers hold. */
void perf_ping(struct perf *perf);

/* Starts the events after plan_delay_ms. */
void perf_enable(struct perf *perf);

/* For when the descriptor is readable. */
void perf_take_answer(struct perf *perf);
void perf_take_messages(struct perf *perf);

/* It ends by raising the signal that stopped it, which a wrapper turns into a status. */
bool perf_ended_well(const struct perf *perf);

/* It has been reaped, and all that it wrote has been read. */
static inline bool perf_is_over(const struct perf *perf)
{
    return !perf->pid && perf->records_fd < 0 && perf->messages_fd < 0;
}

void perf_free(struct perf *perf);
