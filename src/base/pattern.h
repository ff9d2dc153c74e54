/* POSIX extended regular expressions, for which a shortage of memory is neither a typo nor a mismatch. */
#pragma once

#include <regex.h>

#include "base/arena.h"
#include "base/error.h"

/* On success, the caller calls regfree. `error` may be NULL. */
MUST_CHECK bool pattern_compile(regex_t *pattern, const char *text, struct error *error);

bool pattern_matches(const regex_t *pattern, const char *text);

/* The expression that matches this text and no other. */
const char *pattern_of_name(const char *name, struct arena *arena);
