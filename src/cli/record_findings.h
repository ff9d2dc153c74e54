/* What only the recorder knows about a run, as findings. */
#pragma once

#include "pipeline/outcome.h"
#include "record/request.h"

/* The outcome may lack a profile. */
void record_findings_add(const struct record_request *request, const struct record_result *result,
                         struct outcome *outcome);
