/* Which two metrics give instructions per cycle. */
#pragma once

#include "profile/profile.h"

struct ipc_metrics {
    metric_id cycles, instructions;
    bool read_together; /* in one group or from one trace; otherwise their samples fall in different places */
};

/* Of several pairs, prefers one that was read together, and then one with equal modifiers.
 */
MUST_CHECK bool ipc_find_metrics(const struct profile *profile, struct ipc_metrics *ipc);

/* Where the counts of a call hold its instructions and its cycles: each as a metric's `call_slot`, or 0. */
struct ipc_slots {
    uint8_t instructions, cycles;
};

struct ipc_slots ipc_find_slots(const struct profile *profile);
