/*
 * .debug_aranges says which addresses each unit has, far more cheaply than the unit's own entry does. It is
 * only a hint: clang and Go write none, so a program may list some of its units and not others.
 */
#pragma once

#include "base/cursor.h"
#include "base/table.h"
#include "binary/dwarf/addresses.h"

struct listed_unit {
    uint64_t offset; /* of its header; the key */
    bool is_wanted;
};
typedef TABLE(struct listed_unit) listed_units;

/* Whatever is damaged is left unlisted. The caller frees the table. */
listed_units aranges_read(struct cursor section, const struct wanted_addresses *addresses);

/* Whether the unit is listed, and with none of the wanted addresses. */
bool aranges_rule_out(const listed_units *units, Dwarf_Die *unit);
