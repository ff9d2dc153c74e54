/*
 * Bringing in what already has its names: the content of a pprof file, or of another profile.
 *
 * Here an address no longer identifies a location. Two builds have different code at one offset, and many
 * profiles have no addresses at all.
 */
#pragma once

#include "profile/profile.h"

/* Zeroed but for `profile`, it is ready for use. All of the profile's locations must come through it. */
struct importer {
    struct profile *profile;
    TABLE(XXH128_hash_t) digests; /* by location, of its key and frames */
    VECTOR(struct frame) frames;  /* of the next location, innermost first; the caller fills it */
};

/*
 * The location with this key and the importer's frames, which it clears. Without frames it gets a
 * placeholder. The module's range grows to cover it.
 */
location_id import_location(struct importer *importer, struct location key);

/* Restores the order of each thread's samples and calls, and releases the importer. */
void import_finish(struct importer *importer);
