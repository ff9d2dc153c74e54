/* A run of samples on its way from the reader, through a builder, into the profile. */
#pragma once

#include "resolve/machine/machine.h"
#include "resolve/stacks/builder.h"

struct queued_sample {
    enum {
        STACK_TO_BUILD,  /* by the batch's next request */
        STACK_AS_BEFORE, /* of the sample before it, another member of its group */
        STACK_KEPT,      /* in `kept` */
        STACK_UNKNOWN,
    } stack : 8;
    enum { UNTIMED, AT_MOMENT, FOR_ITS_WEIGHT } activity : 8;
    bool counts : 1;         /* else only its stack is wanted */
    bool is_timed : 1;       /* the profile's next sample is waiting for the id of its total */
    bool is_preempted : 1;   /* its stack gains that leaf */
    struct kept_stack *kept; /* unless it is the source, where to keep the stack; or NULL */
    struct total amount;     /* its marks are added to the stack's */
    uint64_t elapsed_ns;
};

struct batch_stack {
    struct built_stack built;
    uint32_t depth;
    XXH128_hash_t digest; /* of its locations */
};

struct batch {
    VECTOR(struct queued_sample) samples;
    VECTOR(struct stack_request) requests;
    /* For each request; its locations follow those of the one before, with room for one more between. */
    VECTOR(struct batch_stack) stacks;
    id_vector locations;
};
