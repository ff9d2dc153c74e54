/* One path of a call tree, as people read it. */
#pragma once

#include "views/tree/call_tree.h"

/* Where the heaviest branch at every turn comes to an end. */
node_id path_find_hottest(const struct call_tree *tree, const uint64_t *totals);

/*
 * "main > parse > next_token", from the first frame of the user's own code and without the system's frames
 * among it. To fit the columns it loses the system's frames below, and then its middle.
 */
const char *path_describe(const struct call_tree *tree, node_id end, size_t columns, struct arena *arena);
