/* The last step of resolution: gives every location its frames, and every module what is known about it. */
#pragma once

#include "resolve/machine/modules.h"

void symbolize(struct modules *modules);
