/* Opening DWARF without paying for sections that will not be read: libdw inflates all that it sees. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

bool dwarf_section_is_used(const char *name);

/* NULL if there is no DWARF. Changes `elf`, which must be private and outlive the result. */
Dwarf *dwarf_open(Elf *elf);
