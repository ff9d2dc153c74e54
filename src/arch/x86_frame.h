/* Where the frame pointer of an x86-64 function points, for a sample that has only the stack pointer. */
#pragma once

#include "base/cursor.h"

/*
 * How far the stack pointer lies below the frame pointer at the instruction that holds byte `at` of this
 * whole function. False if it has linked no frame there, or if the size of its frame varies.
 */
MUST_CHECK bool x86_frame_depth(struct bytes function, size_t at, uint64_t *depth);
