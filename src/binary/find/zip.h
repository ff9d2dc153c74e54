/* Where the members of a zip lie that are stored as they are, and so can be mapped. Libraries for zips do not
 * tell. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

struct zip_member {
    uint64_t offset, size;
    const char *name;
};

typedef VECTOR(struct zip_member) zip_member_vector;

/* Appends them by offset; none if the file is no zip, or needs zip64. */
void zip_list_stored(const char *path, zip_member_vector *members, struct arena *arena);
