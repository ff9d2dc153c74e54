/* Writes every output and the JSON summary. If any of them fails, no file is replaced. */
#pragma once

#include "pipeline/outcome.h"

/* Outputs that are complete, and have yet to take their places. */
typedef VECTOR(struct output *) draft_vector;

/* Completes the outcome: its findings and coverage, the gates that failed, and what the writers have to say.
 */
MUST_CHECK bool publish_drafts(const struct job *job, const struct workshop *workshop,
                               struct outcome *outcome, draft_vector *drafts, struct error *error);

/* Puts them all in place if `commits`, and frees them. True if it did. */
bool publish_finish(draft_vector *drafts, bool commits, const struct workshop *workshop, struct error *error);
