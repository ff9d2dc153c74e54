/* Opening DWARF without paying for sections that will not be read: libdw inflates all that it sees. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

enum dwarf_use {
    DWARF_FOR_FRAMES, /* .debug_frame alone */
    DWARF_FOR_NAMES,
};

bool dwarf_section_is_used(const char *name, enum dwarf_use use);

/* NULL if there is nothing for that use. Changes `elf`, which must be private and outlive the result. */
Dwarf *dwarf_open(Elf *elf, enum dwarf_use use);
