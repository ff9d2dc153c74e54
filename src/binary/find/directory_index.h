/* The ELF files in and below some directories, by build id. They are read once, at the first question. */
#pragma once

#include "base/build_id.h"
#include "base/vector.h"

struct directory_index;

/* `directories` is borrowed. */
struct directory_index *directory_index_new(const string_vector *directories);
void directory_index_free(struct directory_index *index);

/* Appends borrowed paths, in an order that does not vary. May be called from any thread. */
void directory_index_find(struct directory_index *index, const struct build_id *id, string_vector *paths);
