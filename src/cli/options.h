/* What the user asked for. Strings borrow from the arguments or live in `arena`. */
#pragma once

#include "pipeline/job.h"
#include "record/request.h"
#include "terminal/command.h"

struct options {
    enum { ACTION_CONVERT, ACTION_HELP, ACTION_VERSION } action;
    struct job job;
    bool records;
    struct record_request record;
    string_vector base_command;
    unsigned repeats; /* 0: it was not given */
    const char *format;
    unsigned jobs;
    bool quiet, verbose;
    struct invocation invocation;
    struct arena arena;
};

struct options options_default(void);

/* An error here is wrong usage. */
MUST_CHECK bool options_parse(struct options *options, int count, char **arguments, struct error *error);
