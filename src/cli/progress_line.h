/* A line on the terminal that shows how far the work has got, once it has taken a second. */
#pragma once

#include "base/progress.h"

/* NULL, and no line, unless standard error is a terminal. */
struct progress_line *progress_line_start(const struct progress *progress);

/* Wipes the line and frees it. */
void progress_line_stop(struct progress_line *line);
