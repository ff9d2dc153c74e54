/* The options that go with --record. An error here is wrong usage. */
#pragma once

#include "pipeline/job.h"
#include "record/request.h"

/* A bare number is seconds. */
MUST_CHECK bool record_set_duration(struct record_request *request, const char *text, struct error *error);

/* The words of the text, as options for perf. */
MUST_CHECK bool record_add_words(struct record_request *request, const char *text, struct arena *arena,
                                 struct error *error);

/* Completes the request from the job, whose --pid it takes over, and makes the recording the job's input. */
MUST_CHECK bool record_settle(struct record_request *request, struct job *job, struct arena *arena,
                              struct error *error);

/* The part of that which follows from the command. */
void record_describe_input(const struct record_request *request, struct job *job, struct arena *arena);

/* For when there is no --record. */
MUST_CHECK bool record_check_unused(const struct record_request *request, struct error *error);

MUST_CHECK bool record_set_base_command(string_vector *command, struct job *job, const char *text,
                                        struct arena *arena, struct error *error);

/* Of --repeat, which is 0 unless it was given, and --base-command. Once the job is complete. */
MUST_CHECK bool record_check_repeats(const struct record_request *request, const struct job *job,
                                     unsigned repeats, struct error *error);
