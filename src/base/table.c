#include "base/table.h"

enum { FEWEST_SLOTS = 16, LOOKAHEAD = 16 };

void table_index_rebuild(struct table_index *index, const void *items, size_t count, struct table_shape shape)
{
    size_t slot_count = FEWEST_SLOTS;
    while ((slot_count - 1) / 4 * 3 <= count)
        slot_count *= 2;
    if (slot_count > UINT32_MAX)
        memory_exhausted();
    free(index->slots);
    /* Written at once: a fresh page that is read first faults twice. */
    index->slots =
        memset(memory_resize(NULL, slot_count, sizeof *index->slots), 0, slot_count * sizeof *index->slots);
    index->mask = (uint32_t)(slot_count - 1);

    /* Hashing runs ahead of insertion so that the cache misses on the slots overlap. */
    uint64_t hashes[LOOKAHEAD] = {0};
    for (size_t i = 0; i < count + LOOKAHEAD; i++) {
        uint64_t *hash = &hashes[i % LOOKAHEAD];
        if (i >= LOOKAHEAD) {
            uint32_t at = *hash & index->mask;
            while (index->slots[at])
                at = (at + 1) & index->mask;
            index->slots[at] = ((uint32_t)(*hash >> 32) & ~index->mask) | (uint32_t)(i - LOOKAHEAD + 1);
        }
        if (i < count) {
            *hash = table_hash(index, (const char *)items + i * shape.item_size, shape.key_size);
            __builtin_prefetch(&index->slots[*hash & index->mask], 1);
        }
    }
}
