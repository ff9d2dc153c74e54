/* The command line that gives what the browser shows, without the browser. */
#pragma once

#include "converters/writer.h"
#include "terminal/step.h"

struct given_option {
    const char *name;  /* the long one; NULL for an input */
    const char *value; /* NULL for a switch */
};

/* How perfconv was started. */
struct invocation {
    VECTOR(struct given_option) options;
    string_vector rest; /* what follows "--"; borrowed */
};

bool invocation_has(const struct invocation *invocation, const char *name);

/* Quoted for a shell, and free of control characters. The caller frees it. */
char *command_for(const struct invocation *invocation, const struct write_request *opening,
                  const struct step *step);
