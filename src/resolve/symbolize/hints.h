/* Why a language's own functions are missing, where the files that were found do not show it. */
#pragma once

#include "resolve/machine/modules.h"

/* Adds a finding for each such module that matters, or mends its problem. Every location must have its
 * frames. */
void hints_add(struct modules *modules);
