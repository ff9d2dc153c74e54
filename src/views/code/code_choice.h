/* Whose instructions to show. Each choice is a flag for every frame of the profile; the caller frees it. */
#pragma once

#include <regex.h>

#include "views/tree/captions.h"

bool *code_choose_matching(const struct profile *profile, const regex_t *functions);

/* Those whose total may reach `least`, without what was inlined into them. */
bool *code_choose_costly(struct series series, enum weight_kind weight, uint64_t least);
