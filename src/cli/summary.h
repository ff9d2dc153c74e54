/* How far the profile can be trusted: a few lines for people, and JSON for programs. */
#pragma once

#include "base/output.h"
#include "views/coverage.h"

struct summary {
    const struct profile *profile;
    struct view view;
    struct coverage coverage;
    /* What this run has to say beyond the profile's own warnings; an archive does not keep these. */
    struct quality notes, failed_gates;
};

void summary_print(const struct summary *summary, bool verbose);
void summary_write_json(const struct summary *summary, struct output *output);
void summary_free(struct summary *summary);
