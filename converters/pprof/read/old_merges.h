/*
 * Releases before 0.3.0 merged all modules of one name under the first one's build id, and left no sign of
 * having merged anything. Only a module that a single process ran in is surely one build.
 */
#pragma once

#include "profile/profile.h"

/* Sets `may_mix_builds` of the others. */
void old_merges_suspect(struct profile *profile);
