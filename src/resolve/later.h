/* Names for what an archive left unnamed, from files that have turned up since. */
#pragma once

#include "resolve/resolve.h"

/*
 * Does nothing, and returns false, unless the options point to files or ask for other placeholders. A
 * location only ever gains. Those that change are no longer distinct from others, so the profile must then be
 * copied.
 */
bool resolve_later(struct profile *profile, const struct resolve_options *options);
