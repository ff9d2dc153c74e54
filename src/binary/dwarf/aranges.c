#include "binary/dwarf/aranges.h"

#include "binary/dwarf/length.h"

/* Discarded code can leave a pair of zeros, at which libdw would end the list. So it is read to its length.
 */
static bool has_wanted(struct cursor pairs, size_t address_size, const struct wanted_addresses *addresses)
{
    while (pairs.left >= 2 * address_size) {
        const uint64_t start = cursor_word(&pairs, address_size), size = cursor_word(&pairs, address_size);
        const size_t next =
            start < addresses->code_start ? addresses->count : addresses_from(addresses, start);
        if (next < addresses->count && addresses->items[next] - start < size)
            return true;
    }
    return false;
}

listed_units aranges_read(struct cursor section, const struct wanted_addresses *addresses)
{
    listed_units units = {0};
    while (section.left) {
        const size_t left_at_start = section.left;
        size_t offset_size;
        struct cursor list = take_sized_body(&section, &offset_size);
        const uint16_t version = cursor_u16(&list);
        const struct listed_unit unit = {cursor_word(&list, offset_size)};
        const size_t address_size = cursor_u8(&list), segment_size = cursor_u8(&list);
        if (list.failed || version != 2 || (address_size != 4 && address_size != 8) || segment_size)
            break;
        const size_t header_size = left_at_start - section.left - list.left;
        cursor_skip(&list, -header_size % (2 * address_size));
        const uint32_t id = table_intern(&units, &unit, sizeof unit.offset);
        units.items[id].is_wanted |= has_wanted(list, address_size, addresses);
    }
    return units;
}

bool aranges_rule_out(const listed_units *units, Dwarf_Die *unit)
{
    const uint64_t offset = dwarf_dieoffset(unit) - dwarf_cuoffset(unit);
    const uint32_t id = table_find(units, &offset, sizeof offset);
    return id != NO_ID && !units->items[id].is_wanted;
}
