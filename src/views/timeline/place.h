/* The second half of timeline_new: deciding how long everything lasts. */
#pragma once

#include "views/timeline/tracks.h"

/*
 * Takes spans in any order, each with its sample's period as weight and, as its end, the time at which the
 * thread left the CPU. UINT64_MAX stands for a time that is not known. Takes calls with their recorded times.
 */
void timeline_place(struct timeline *timeline);
