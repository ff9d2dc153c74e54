/* Time by the clock on the wall: what threads spent running and what they spent asleep, as one metric. */
#pragma once

#include "profile/profile.h"

#define WALL_METRIC "wall"

/* Whether it has both CPU time and off-CPU time. */
bool profile_can_have_wall(const struct profile *profile);

/* Adds the metric if it can, and if there is none of that name. Each sample gets a STATE_LABEL. */
void profile_add_wall(struct profile *profile);
