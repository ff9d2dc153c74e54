/* The calls of a branch trace, as speedscope's opening and closing events. */
#pragma once

#include "io/json.h"
#include "views/timeline/timeline.h"

/* Writes the rest of an "evented" profile, after its heading. The track must have calls. */
void speedscope_write_calls(const struct timeline *timeline, const struct track *track,
                            uint64_t resolution_ns, struct json *json);
