/* Sorting by address, which for the tens of thousands that a binary has is several times faster than qsort.
 */
#pragma once

#include "base/vector.h"

void sort_by_leading_u64(void *items, size_t count, size_t item_size);

/* For items that begin with a uint64_t. Those with equal keys keep their order. */
#define vector_sort_by_key(v) sort_by_leading_u64((v)->items, (v)->count, sizeof *(v)->items)
