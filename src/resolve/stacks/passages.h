/* Counts the ways through user code that a sample's branch records show. */
#pragma once

#include "resolve/stacks/samples.h"

void passages_add(struct modules *modules, const struct taken_sample *sample);
