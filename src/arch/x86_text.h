/* The AVX-512 instructions around mask registers, which Capstone 4 mostly lacks. glibc's strlen and memcmp
 * are made of them. */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

/* Appends its text, if `code` is exactly one of those. */
bool x86_spell(struct bytes code, char_vector *text);

/* Such as "rdx", for a general register's number in an instruction. */
const char *x86_register_name(unsigned number);
