/* Finds the entry for an address: by the linker's sorted table if there is one, else by one of our own. */
#pragma once

#include "binary/cfi/entry.h"

struct indexed_entry {
    uint64_t start, position;
};

/* Zeroed but for its section, it is empty. */
struct cfi_index {
    struct cfi_section section;
    struct cursor table; /* the linker's: pairs of 32-bit distances from `table_base` */
    uint64_t table_base;
    VECTOR(struct indexed_entry) entries;
};

/* Uses the .eh_frame_hdr at that address. False if it has no table that can be searched. */
MUST_CHECK bool cfi_index_adopt(struct cfi_index *index, uint64_t header_vaddr);

/* Reads every entry between two positions. */
void cfi_index_scan(struct cfi_index *index, uint64_t from, uint64_t to);

MUST_CHECK bool cfi_index_find(const struct cfi_index *index, uint64_t elf_vaddr, struct cfi_entry *entry);

/* The lowest start above the address, or UINT64_MAX. */
uint64_t cfi_index_next_start(const struct cfi_index *index, uint64_t elf_vaddr);

void cfi_index_deinit(struct cfi_index *index);
