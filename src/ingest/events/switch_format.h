/* Where the fields of the tracepoint sched_switch lie in its raw data, which differs from kernel to kernel.
 */
#pragma once

#include "base/cursor.h"

struct switch_format {
    uint32_t previous_task, previous_state, next_task; /* offsets; the last is 0 if the format is unknown */
    uint32_t state_bytes;
};

/* From a recording's tracing data, which has the text of each tracepoint's format file. */
struct switch_format switch_format_find(struct bytes tracing_data);
