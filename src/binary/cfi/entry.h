/* The entries of .eh_frame and .debug_frame: an FDE for each function, and the CIEs that they share. */
#pragma once

#include "binary/elf/segments.h"

/* A position is an address for .eh_frame, and an offset for .debug_frame. */
struct cfi_section {
    bool is_eh_frame;
    const struct elf_file *image; /* holds it in its segments, perhaps in several pieces; or NULL */
    const segment_vector *segments;
    struct bytes bytes;      /* where there is no image */
    uint64_t first_position; /* of those */
    bool swap;
    uint8_t address_size;
};

/* From that position to the end of whatever holds it. */
struct cursor cfi_section_at(const struct cfi_section *section, uint64_t position);

/* An address in one of the DW_EH_PE encodings. `position` is the cursor's. */
uint64_t cfi_read_address(const struct cfi_section *section, struct cursor *cursor, uint8_t encoding,
                          uint64_t position);

/* An FDE together with its CIE. */
struct cfi_entry {
    uint64_t start, size; /* of the code that it describes */
    uint64_t code_factor, data_factor;
    uint64_t return_column;
    uint8_t address_encoding;
    bool has_sized_extras, is_signal_frame;
    struct cursor common_program, program;
    uint64_t program_end; /* a position */
};

/* False for a CIE, and for anything damaged. */
MUST_CHECK bool cfi_entry_read(const struct cfi_section *section, uint64_t position, struct cfi_entry *entry);

/* The position of the next entry; UINT64_MAX if this one is cut short. */
uint64_t cfi_entry_next(const struct cfi_section *section, uint64_t position);
