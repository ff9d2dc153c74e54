/* Scaling one profile to another, so that only their shapes differ. */
#pragma once

#include "profile/profile.h"

/* Gives each metric the sums of its namesake in `model`. The profile must have no times. */
void profile_scale_to(struct profile *profile, const struct profile *model);

/* The same for a factor. */
void profile_scale_by(struct profile *profile, double factor);
