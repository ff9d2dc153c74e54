/* Which of a script's sampled functions are those of another run, between which the script may have been
 * edited. */
#pragma once

#include "compare/jit/v8_name.h"

/*
 * Both lists are by position. For each function of the second, the index of its like in the first, or NO_ID;
 * the caller frees the result. Anonymous ones pair off in order, and only if their columns are equal.
 */
uint32_t *line_up(const struct v8_name *before, size_t before_count, const struct v8_name *now,
                  size_t now_count);
