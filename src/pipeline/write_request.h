/* What a writer, or the terminal browser, is given of a job and its outcome. */
#pragma once

#include "pipeline/module_code.h"
#include "pipeline/outcome.h"

/* The request points into the rest, so it must stay in place. */
struct full_request {
    struct write_request request;
    struct module_code code;
    struct source_search sources;
    string_vector cautions;
};

void request_init(struct full_request *full, const struct job *job, const struct workshop *workshop,
                  struct outcome *outcome, struct terminal terminal);

/* Once the outcome has its findings and coverage. Its first notes are of the profile, and of no one output.
 */
void request_add_findings(struct full_request *full, struct outcome *outcome, size_t early_notes);

void request_free(struct full_request *full);
