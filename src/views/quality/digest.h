/* The findings that a summary for people has room for. */
#pragma once

#include "views/quality/coverage.h"

struct digest_request {
    struct series series;
    const struct coverage *coverage;
    const struct findings *findings;
    bool wants_all; /* else only those that touch 1% of what is shown, and loss, damage, and files in question
                     */
};

/* Adds a finding for each module that lacks names, and then the others that those do not already tell. */
void digest_findings(struct digest_request request, struct findings *digest, struct arena *arena);

/* A hint, if more is spent in one module's unnamed code than in any function; else FINDING_NONE. */
struct finding digest_unnamed_lead(struct series series, enum weight_kind weight);
