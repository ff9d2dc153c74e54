/* Gives the totals of a branch trace times, for a format that has samples and no calls. */
#pragma once

#include "views/timeline/tracks.h"

/*
 * Takes a track whose calls are placed, and whose spans are its totals. Each total is spread over the time
 * that its function spent in itself under those callers, so the stacks are true to the function and the sums
 * exact. Which of its lines and inlined frames ran when is not known. What no call matches is left untimed.
 */
void track_spread_over_calls(const struct call_tree *tree, struct track *track);
