/*
 * The user's command. We start it, and not perf, which would take its standard output, change its environment
 * and leave descriptors in it. It waits just short of its exec until perf has attached.
 */
#pragma once

#include <signal.h>

#include "record/child.h"
#include "record/request.h"

struct program {
    pid_t pid;
    int gate_fd, report_fd;
};

/* `mask` is the signal mask that it is to run with. */
MUST_CHECK bool program_hold(struct program *program, const struct record_request *request,
                             const sigset_t *mask, struct error *error);

/* Lets it run. Gives the errno of its exec, or 0. */
int program_release(struct program *program);
