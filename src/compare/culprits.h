/*
 * Of the functions that grew, those that explain it.
 *
 * Growth shows in every caller of the function that changed, and in all that it calls. It is first put down
 * to the innermost function of the user's own that grew. The blame then moves to a caller if the function
 * grew under that caller alone, or if all of the caller's parts grew alike.
 */
#pragma once

#include "compare/noise.h"

struct evidence {
    const struct costs *costs; /* by function */
    const bool *has_grown;     /* by caption */
    double allowance;          /* growth that is too little to mention, unless there is no more */
    const struct noise *noise;
};

struct culprit {
    caption_id function;
    enum { GREW_IN_ITSELF, GREW_IN_CALLEE, CALLS_MORE, NOW_CALLS, IS_NEW } reason;
    caption_id other; /* that callee, or the caller of a new function; or NO_ID */
    node_id node;     /* where it grew most */
    double growth;    /* the part that it explains */
};
typedef VECTOR(struct culprit) culprit_vector;

/* The worst first. There is one at least, if any function has grown. */
culprit_vector culprits_find(const struct evidence *evidence);
