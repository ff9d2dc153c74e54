/* Checks all that profile.h promises of a complete profile. A failure is a fault of ours, never of the input.
 */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* The error names the first promise that is broken. Takes about as long as a copy. */
MUST_CHECK bool profile_validate(const struct profile *profile, struct error *error);
