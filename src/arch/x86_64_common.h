/*
 * The few forms that make up most compiled x86-64 code. Capstone spells out every instruction as text, which
 * is slow.
 */
#pragma once

#include "arch/instruction.h"

/* False for any other form, and for whatever might link a frame. */
MUST_CHECK bool x86_64_decode_common(struct bytes code, struct instruction *instruction);
