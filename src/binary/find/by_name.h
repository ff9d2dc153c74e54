/* The first step of a search: the places that a path leads to, and which build it is that ran. */
#pragma once

#include "binary/find/candidates.h"

/* Needs the search's `set`, `wanted`, `options` and `root`, and settles the rest. */
void search_by_name(struct search *search);

/* Whether the recorded path on this machine still leads to the inode that ran. */
bool wanted_file_is_in_place(const struct wanted_file *wanted);
