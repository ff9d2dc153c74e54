/* Split DWARF, which leaves only a skeleton of each unit in the binary. */
#pragma once

#include "binary/dwarf/debug_info.h"

/* The entry under which a unit's functions are described: that in its .dwo file, or else its own. */
Dwarf_Die split_unit_root(struct debug_handle *handle, Dwarf_Die *die, const char **missing_file);
