/* The common arm64 instructions that Capstone 4 does not know, or spells unlike objdump. */
#pragma once

#include "base/vector.h"

/* Appends its text, if it is one of those. */
bool arm64_spell(uint32_t word, char_vector *text);
