/* Which two metrics give instructions per cycle. */
#pragma once

#include "profile/profile.h"

struct ipc_metrics {
    metric_id cycles, instructions;
    bool read_together; /* in one group or from one trace; otherwise their samples fall in different places */
};

/* Of several pairs, prefers one that was read together, and then one with equal modifiers. Never the base's.
 */
MUST_CHECK bool ipc_find_metrics(const struct profile *profile, struct ipc_metrics *ipc);
