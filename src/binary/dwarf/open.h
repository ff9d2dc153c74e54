/* Opening DWARF without paying for sections that will not be read: libdw inflates all that it sees. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

bool debug_section_is_used(const char *name);

/* NULL if there is no DWARF. Changes `elf`, which must be private and outlive the result. */
Dwarf *debug_sections_open(Elf *elf);
