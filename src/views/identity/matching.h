/*
 * Pairs the functions of a base with those of the current profile, by their names and places.
 *
 * Between two profiles a library's name may gain a version, a checkout or a function may move, and the
 * program itself may have another name. So the file and then the module count only as far as they tell
 * namesakes apart.
 */
#pragma once

#include "views/identity/roster.h"

/* Sets the partners of members, and the successors of modules and files. */
void match_by_name(struct roster *roster);
