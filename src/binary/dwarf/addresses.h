/* Matching the address ranges of DWARF entries against the sorted addresses that are wanted. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "base/vector.h"

struct wanted_addresses {
    const uint64_t *items; /* ascending */
    size_t count;
    uint64_t code_start; /* ranges that begin below this describe discarded code */
};

/* The position of the first that is not below `elf_vaddr`. */
static inline size_t addresses_from(const struct wanted_addresses *addresses, uint64_t elf_vaddr)
{
    return elf_vaddr ? vector_rank(addresses, elf_vaddr - 1) : 0;
}

/* Begins as {die, addresses}, with the rest zeroed. */
struct covered_addresses {
    Dwarf_Die *die;
    const struct wanted_addresses *addresses;
    ptrdiff_t next_range; /* negative after a failure */
    Dwarf_Addr base, range_end;
    size_t next;
};

/* Steps through the positions of the addresses that lie in the entry's ranges. */
static inline bool covered_addresses_next(struct covered_addresses *covered, size_t *position)
{
    const struct wanted_addresses *addresses = covered->addresses;
    while (covered->next >= addresses->count || addresses->items[covered->next] >= covered->range_end) {
        Dwarf_Addr start;
        covered->next_range =
            dwarf_ranges(covered->die, covered->next_range, &covered->base, &start, &covered->range_end);
        if (covered->next_range <= 0)
            return false;
        covered->next = start < addresses->code_start ? addresses->count : addresses_from(addresses, start);
    }
    *position = covered->next++;
    return true;
}
