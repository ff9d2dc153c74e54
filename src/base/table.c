#include "base/table.h"

enum { FEWEST_SLOTS = 16, LOOKAHEAD = 16 };

/* One less than a power of two, with room to grow. */
static uint32_t mask_for(size_t count)
{
    size_t slot_count = FEWEST_SLOTS;
    while ((slot_count - 1) / 4 * 3 <= count)
        slot_count *= 2;
    if (slot_count > UINT32_MAX)
        memory_exhausted();
    return (uint32_t)(slot_count - 1);
}

ALWAYS_INLINE uint32_t id_at(const id_vector *ids, size_t place)
{
    return ids ? ids->items[place] : (uint32_t)place;
}

/* With its masks set. */
static void fill_index(struct table_index *index, const void *items, size_t count, struct table_shape shape,
                       const id_vector *ids)
{
    const size_t slot_count = (size_t)index->mask + 1;
    free(index->slots);
    /* Written at once: a fresh page that is read first faults twice. */
    index->slots =
        memset(memory_resize(NULL, slot_count, sizeof *index->slots), 0, slot_count * sizeof *index->slots);

    /* Hashing runs ahead of insertion so that the cache misses on the slots overlap. */
    uint64_t hashes[LOOKAHEAD] = {0};
    for (size_t i = 0; i < count + LOOKAHEAD; i++) {
        uint64_t *hash = &hashes[i % LOOKAHEAD];
        if (i >= LOOKAHEAD) {
            uint32_t at = *hash & index->mask;
            while (index->slots[at])
                at = (at + 1) & index->mask;
            index->slots[at] = ((uint32_t)(*hash >> 32) & ~index->id_mask) | (id_at(ids, i - LOOKAHEAD) + 1);
        }
        if (i < count) {
            *hash = table_hash(index, (const char *)items + id_at(ids, i) * shape.item_size, shape.key_size);
            __builtin_prefetch(&index->slots[*hash & index->mask], 1);
        }
    }
}

void table_index_grow(struct table_index *index, const void *items, size_t count, size_t extra,
                      struct table_shape shape)
{
    index->id_mask = index->mask = mask_for(count + extra);
    fill_index(index, items, count, shape, NULL);
}

void table_index_rebuild(struct table_index *index, const void *items, size_t count, struct table_shape shape)
{
    table_index_grow(index, items, count, 0, shape);
}

void table_index_some(struct table_index *index, const void *items, size_t count, struct table_shape shape,
                      const id_vector *ids)
{
    /* The ids run ahead of the entries, and should not be the reason for the next rebuilding. */
    index->id_mask = mask_for(count) << 2 | 3;
    index->mask = mask_for(ids->count);
    fill_index(index, items, ids->count, shape, ids);
}
