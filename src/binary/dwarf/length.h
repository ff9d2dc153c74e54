/* The length that begins a line table or a frame entry. Its form also gives the size of the offsets within.
 */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

/* Takes the length and all that it covers, and returns the latter. */
static inline struct cursor take_sized_body(struct cursor *section, size_t *offset_size)
{
    const uint32_t short_length = cursor_u32(section);
    *offset_size = short_length == DWARF3_LENGTH_64_BIT ? 8 : 4;
    return cursor_take(section, *offset_size == 8 ? cursor_u64(section) : short_length);
}
