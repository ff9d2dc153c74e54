/* The content of sections that may be compressed, with zlib or zstd or in the old ".zdebug" way. */
#pragma once

#include "binary/elf/elf_file.h"

struct packed_section {
    struct bytes bytes;
    uint32_t method; /* 0: it is not compressed */
    size_t size;     /* once it is inflated; 0 if it is empty or damaged */
};

/* Valid as long as `elf`, which it may change, and which must be the caller's own. */
struct packed_section section_packed(Elf *elf, const struct elf_section *section);

/* Fills `size` bytes, on any thread. False if it is empty or damaged. */
MUST_CHECK bool section_inflate(struct packed_section packed, uint8_t *room);
