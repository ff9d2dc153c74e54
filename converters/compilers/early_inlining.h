/*
 * Has clang inline large functions where they are called most.
 *
 * clang inlines from the leaves up, so a function has swallowed its callees by the time that its own callers
 * are looked at, and is then refused for its size. Only with an instrumented profile does it weigh that size
 * against the number of calls. But before all that, it repeats the inlining that a sample profile describes.
 * So such calls are described as if they had been inlined.
 */
#pragma once

#include "converters/compilers/source_profile.h"

/*
 * The callee also keeps all of its own counts. The compiler may refuse, or never see its source beside the
 * caller's, and it must not then look cold.
 */
void describe_large_calls_as_inlined(struct source_profile *profile);
