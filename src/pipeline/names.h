/* Restyling a profile's function names, whichever kind of input it came from. */
#pragma once

#include "binary/demangle/demangle.h"
#include "profile/profile.h"

/* Gives another tool's profile the names that we would have given. */
void names_adopt(struct profile *profile);

void names_restyle(struct profile *profile, enum name_style style);
