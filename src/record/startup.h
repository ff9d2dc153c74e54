/* From a request to a perf that is recording, which may take several tries. */
#pragma once

#include "record/watch.h"

/* Leaves the command held, just before its exec. If it fails, the result's `refusal` says why. */
MUST_CHECK bool start_up(struct watch *watch, const struct record_request *request,
                         struct record_result *result);
