/* The fields of a tracepoint or a probe, and their values in a sample's raw data. */
#pragma once

#include "base/vector.h"
#include "ingest/record.h"

enum field_kind { FIELD_NUMBER, FIELD_POINTER, FIELD_TEXT, FIELD_ARRAY };

struct event_field {
    const char *name, *type; /* as the kernel declares it */
    enum field_kind kind;
    uint32_t offset, size;
    uint32_t item_bytes;  /* of one number: 1, 2, 4 or 8 */
    uint32_t value_bytes; /* how many of those count: a system call's int lies in a long */
    bool is_signed;
    bool is_indirect, is_relative; /* it says where its value lies: from the start, or from its own end */
};

struct tracepoint {
    uint64_t id; /* the `config` of its events */
    VECTOR(struct event_field) fields;
    const struct event_field *previous_task, *previous_state, *next_task; /* if it is sched_switch */
};

/* NULL if it has none of that name. */
const struct event_field *tracepoint_field(const struct tracepoint *tracepoint, const char *name);

/* Whether the raw data is of this tracepoint. The members of a group read have their leader's. */
bool tracepoint_wrote(const struct tracepoint *tracepoint, struct cursor raw_data);

/* Not known unless it is sched_switch. */
struct handover tracepoint_handover(const struct tracepoint *tracepoint, struct cursor raw_data);

/* These two are false if the data is too short. */

/* For a number or a pointer. An unsigned one from 2^63 up comes out negative. */
MUST_CHECK bool field_number(const struct event_field *field, struct cursor raw_data, int64_t *number);

/* Any field, in the place of what `text` held. What may be an address is in hex, and an array is "[1,2]". */
MUST_CHECK bool field_text(const struct event_field *field, struct cursor raw_data, char_vector *text);
