/* Which function, and which calls inlined into it, hold each wanted address of one unit. */
#pragma once

#include "binary/dwarf/addresses.h"
#include "binary/elf/symbols.h"

/* A subprogram, or an inlined call. */
struct scope {
    Dwarf_Die die;
    uint32_t parent; /* NO_SCOPE for a subprogram */
};

enum { NO_SCOPE = 0 };

struct scope_tree {
    VECTOR(struct scope)
    scopes;              /* only those that hold an address, parents first, after an unused NO_SCOPE */
    uint32_t *innermost; /* per address */
    bool is_damaged;
};

void scope_tree_build(struct scope_tree *tree, Dwarf_Die *unit, const struct wanted_addresses *addresses,
                      const struct symbol_table *symbols);
void scope_tree_free(struct scope_tree *tree);
