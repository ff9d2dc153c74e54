/* A program's arguments may hold passwords, and profiles get published. */
#pragma once

#include "profile/profile.h"

/* Leaves only the program's name of each command line. It may put a copy in the place of the profile. */
void profile_forget_arguments(struct profile **profile);
