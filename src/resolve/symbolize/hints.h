/* Profiles in which every frame has a name, and the user's own functions are missing all the same. */
#pragma once

#include "resolve/machine/modules.h"

/* Adds a finding for each such module that matters. Every location must have its frames. */
void hints_add(struct modules *modules);
