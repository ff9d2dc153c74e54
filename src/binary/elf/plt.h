/*
 * Names for the stubs through which a program calls into libraries, which no symbol table lists.
 *
 * Linkers order and pad the stubs differently, so each is decoded: it jumps through a slot of the GOT, and
 * the relocation of that slot names the target.
 */
#pragma once

#include "binary/elf/symbols.h"

/* Fills the table's `stubs`. Its other symbols must be loaded. */
void plt_name_stubs(struct symbol_table *table, const struct elf_file *image);
