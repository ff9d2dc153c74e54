/* What the user looks for: text as it is shown, or a regular expression. */
#pragma once

#include <regex.h>

#include "base/error.h"

/* A zeroed one matches nothing. */
struct search {
    char *text;
    regex_t expression;
    bool is_expression;
    struct error fault; /* why it is none */
};

void search_set(struct search *search, const char *text);
void search_clear(struct search *search);
bool search_matches(const struct search *search, const char *name);
