#include "binary/cfi/entry.h"

#include <dwarf.h>

#include "binary/dwarf/length.h"

enum {
    ENCODING_FORM = 0x0f,
    MAX_CIE_BYTES = 1024, /* a CIE is read again for each of its FDEs; real ones have a few dozen */
};

struct cursor cfi_section_at(const struct cfi_section *section, uint64_t position)
{
    if (section->image)
        return cursor_over(segments_bytes(section->segments, section->image, position), section->swap);
    struct cursor cursor = cursor_over(section->bytes, section->swap);
    cursor_skip(&cursor, position - section->first_position);
    return cursor;
}

// clang-format off
static uint64_t read_number(const struct cfi_section *section, struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & ENCODING_FORM) {
    case DW_EH_PE_absptr:  return cursor_word(cursor, section->address_size);
    case DW_EH_PE_uleb128: return cursor_uleb128(cursor);
    case DW_EH_PE_sleb128: return (uint64_t)cursor_sleb128(cursor);
    case DW_EH_PE_udata2:  return cursor_u16(cursor);
    case DW_EH_PE_sdata2:  return (uint64_t)(int16_t)cursor_u16(cursor);
    case DW_EH_PE_udata4:  return cursor_u32(cursor);
    case DW_EH_PE_sdata4:  return (uint64_t)(int32_t)cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:  return cursor_u64(cursor);
    default:               cursor_fail(cursor); return 0;
    }
}
// clang-format on

uint64_t cfi_read_address(const struct cfi_section *section, struct cursor *cursor, uint8_t encoding,
                          uint64_t position)
{
    uint64_t address = read_number(section, cursor, encoding);
    if ((encoding & ~ENCODING_FORM) == DW_EH_PE_pcrel)
        address += position;
    else if (encoding & ~ENCODING_FORM)
        cursor_fail(cursor);
    return section->address_size == 8 ? address : (uint32_t)address;
}

/* What follows an entry's length. */
struct body {
    struct cursor cursor;
    uint64_t end; /* a position */
    size_t id_size;
};

static struct body body_at(const struct cfi_section *section, uint64_t position)
{
    struct cursor cursor = cfi_section_at(section, position);
    const size_t left_before = cursor.left;
    size_t id_size;
    const struct cursor body = take_sized_body(&cursor, &id_size);
    return (struct body){body, position + (left_before - cursor.left), id_size};
}

static uint64_t body_position(const struct body *body)
{
    return body->end - body->cursor.left;
}

/* Reads the id, which for an FDE leads to its CIE. */
static bool is_cie(const struct cfi_section *section, struct body *body, uint64_t *cie_position)
{
    const uint64_t position = body_position(body), id = cursor_word(&body->cursor, body->id_size);
    *cie_position = section->is_eh_frame ? position - id : id;
    return id == (section->is_eh_frame ? 0 : body->id_size == 8 ? DW_CIE_ID_64 : DW_CIE_ID_32);
}

/* Each letter names a field of the extras, or a flag. Unknown ones can be passed only if the size is given.
 */
static bool read_augmentation(const struct cfi_section *section, struct cursor *cie, const char *letters,
                              struct cfi_entry *entry)
{
    entry->has_sized_extras = *letters == 'z';
    struct cursor extras = cursor_take(cie, entry->has_sized_extras ? cursor_uleb128(cie) : 0);
    for (letters += entry->has_sized_extras; *letters; letters++) {
        if (*letters == 'R')
            entry->address_encoding = cursor_u8(&extras);
        else if (*letters == 'L')
            cursor_u8(&extras);
        else if (*letters == 'P')
            read_number(section, &extras, cursor_u8(&extras));
        else if (*letters == 'S')
            entry->is_signal_frame = true;
        else if (*letters != 'B' && *letters != 'G') /* arm64's second signing key, and its memory tags */
            return entry->has_sized_extras && !extras.failed;
    }
    return !extras.failed;
}

static bool read_cie(const struct cfi_section *section, uint64_t position, struct cfi_entry *entry)
{
    struct body body = body_at(section, position);
    struct cursor *cie = &body.cursor;
    if (cie->left > MAX_CIE_BYTES || !is_cie(section, &body, &position))
        return false;
    const uint8_t version = cursor_u8(cie);
    if (version == 0 || version > 4)
        return false;
    const char *augmentation = cursor_string(cie);
    if (version == 4 && (cursor_u8(cie) != section->address_size || cursor_u8(cie) != 0 /* segments */))
        return false;
    entry->code_factor = cursor_uleb128(cie);
    entry->data_factor = (uint64_t)cursor_sleb128(cie);
    entry->return_column = version == 1 ? cursor_u8(cie) : cursor_uleb128(cie);
    const bool is_understood = read_augmentation(section, cie, augmentation, entry);
    entry->common_program = *cie;
    return is_understood && !cie->failed;
}

bool cfi_entry_read(const struct cfi_section *section, uint64_t position, struct cfi_entry *entry)
{
    *entry = (struct cfi_entry){.address_encoding = DW_EH_PE_absptr};
    struct body body = body_at(section, position);
    struct cursor *fde = &body.cursor;
    uint64_t cie_position;
    if (is_cie(section, &body, &cie_position) || fde->failed || !read_cie(section, cie_position, entry))
        return false;
    entry->start = cfi_read_address(section, fde, entry->address_encoding, body_position(&body));
    entry->size = read_number(section, fde, entry->address_encoding);
    if (entry->has_sized_extras)
        cursor_skip(fde, cursor_uleb128(fde));
    entry->program = *fde;
    entry->program_end = body.end;
    return !fde->failed;
}

uint64_t cfi_entry_next(const struct cfi_section *section, uint64_t position)
{
    const struct body body = body_at(section, position);
    return body.cursor.failed || body.end < position ? UINT64_MAX : body.end;
}
