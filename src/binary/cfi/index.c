#include "binary/cfi/index.h"

#include <dwarf.h>

#include "base/sort.h"

enum { HEADER_VERSION = 1, TABLE_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4, PAIR_BYTES = 8 };

bool cfi_index_adopt(struct cfi_index *index, uint64_t header_vaddr)
{
    struct cursor header = cfi_section_at(&index->section, header_vaddr);
    const uint8_t version = cursor_u8(&header), section_encoding = cursor_u8(&header);
    const uint8_t count_encoding = cursor_u8(&header), table_encoding = cursor_u8(&header);
    cfi_read_address(&index->section, &header, section_encoding, 0);
    const uint64_t count = cfi_read_address(&index->section, &header, count_encoding, 0);
    if (version != HEADER_VERSION || table_encoding != TABLE_ENCODING)
        return false;
    index->table = cursor_array(&header, count, PAIR_BYTES);
    index->table_base = header_vaddr;
    return index->table.left > 0;
}

void cfi_index_scan(struct cfi_index *index, uint64_t from, uint64_t to)
{
    for (uint64_t position = from; position < to; position = cfi_entry_next(&index->section, position)) {
        struct cfi_entry entry;
        /* Linkers leave the functions that they discard at address zero. */
        if (cfi_entry_read(&index->section, position, &entry) && entry.start && entry.size)
            vector_push(&index->entries, (struct indexed_entry){entry.start, position});
    }
    vector_sort_by_key(&index->entries);
}

static struct indexed_entry table_pair(const struct cfi_index *index, size_t number)
{
    struct cursor pair = cursor_slice(index->table, number * PAIR_BYTES, PAIR_BYTES);
    const int32_t start = (int32_t)cursor_u32(&pair), position = (int32_t)cursor_u32(&pair);
    return (struct indexed_entry){index->table_base + (uint64_t)start,
                                  index->table_base + (uint64_t)position};
}

/* The number of the last pair that starts at or below the address, or of the first. */
static size_t search_table(const struct cfi_index *index, uint64_t elf_vaddr)
{
    size_t low = 0;
    for (size_t count = index->table.left / PAIR_BYTES; count > 1; count -= count / 2)
        if (table_pair(index, low + count / 2).start <= elf_vaddr)
            low += count / 2;
    return low;
}

bool cfi_index_find(const struct cfi_index *index, uint64_t elf_vaddr, struct cfi_entry *entry)
{
    const size_t rank = vector_rank(&index->entries, elf_vaddr);
    if (!rank && !index->table.left)
        return false;
    const uint64_t position = rank ? index->entries.items[rank - 1].position
                                   : table_pair(index, search_table(index, elf_vaddr)).position;
    return cfi_entry_read(&index->section, position, entry) && elf_vaddr - entry->start < entry->size;
}

uint64_t cfi_index_next_start(const struct cfi_index *index, uint64_t elf_vaddr)
{
    const size_t rank = vector_rank(&index->entries, elf_vaddr), pairs = index->table.left / PAIR_BYTES;
    for (size_t number = search_table(index, elf_vaddr), end = MIN(number + 2, pairs); number < end; number++)
        if (table_pair(index, number).start > elf_vaddr)
            return table_pair(index, number).start;
    return rank < index->entries.count ? index->entries.items[rank].start : UINT64_MAX;
}

void cfi_index_deinit(struct cfi_index *index)
{
    vector_free(&index->entries);
}
