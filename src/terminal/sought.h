/* What the user looks for: text as it is shown, or a regular expression. */
#pragma once

#include <regex.h>

#include "base/error.h"

/* A zeroed one matches nothing. */
struct sought {
    char *text;
    regex_t expression;
    bool is_expression;
    struct error fault; /* why it is none */
};

void sought_set(struct sought *sought, const char *text);
void sought_clear(struct sought *sought);
bool sought_matches(const struct sought *sought, const char *name);
