/* One path of a call tree, as people read it. */
#pragma once

#include "views/tree/call_tree.h"

/*
 * "main > parse > next_token", from the first frame of the user's own code and without the system's frames
 * among it. To fit the columns it loses the system's frames below, and then its middle.
 */
const char *path_describe(const struct call_tree *tree, node_id end, size_t columns, struct arena *arena);

struct hot_path {
    const char *text; /* "" if nothing has any weight */
    uint64_t weight;
};

/* Takes the heaviest callee until the cost fans out. Recursion is folded, so it weighs as much as all its
 * depths. */
struct hot_path path_hottest(const struct call_tree *tree, struct series series, enum weight_kind weight,
                             size_t columns, struct arena *arena);
