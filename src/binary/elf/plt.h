/*
 * Names for the stubs through which a program calls into libraries, which no symbol table lists.
 *
 * Linkers order and pad the stubs differently, so each is decoded: it jumps through a slot of the GOT, and
 * the relocation of that slot names the target.
 */
#pragma once

#include "base/arena.h"
#include "binary/elf/elf_file.h"
#include "binary/elf/symbol.h"

/* The stubs by address, with their names in `arena`. `functions` are the image's others, by address. */
symbol_vector plt_name_stubs(const struct elf_file *image, const symbol_vector *functions,
                             struct arena *arena);
