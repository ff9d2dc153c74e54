/*
 * A vector whose items can also be found by key; an item's id is its position, so ids follow first sight.
 *
 * The key is the leading bytes of the item, and must hold no padding. A zeroed table is empty, and the
 * macros of vector.h that only read work on it.
 */
#pragma once

#include <stdbool.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/vector.h"

#define NO_ID UINT32_MAX

static inline uint32_t *no_ids(size_t count)
{
    return memset(memory_resize(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

/* A slot holds id + 1 under `id_mask`, and above it spare bits of the hash, which save most key comparisons.
 */
struct table_index {
    uint32_t *slots;
    uint32_t mask, id_mask;
};

struct table_shape {
    size_t item_size, key_size;
};

#define TABLE(type)                                                                                          \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
        struct table_index index;                                                                            \
    }

typedef TABLE(void) any_table;

/* The size of a key that runs through `field`. */
#define KEY_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

void table_index_rebuild(struct table_index *index, const void *items, size_t count,
                         struct table_shape shape);

/* The same with room for `extra` more. */
void table_index_grow(struct table_index *index, const void *items, size_t count, size_t extra,
                      struct table_shape shape);

/* Indexes only the items with these ids. Others may be entered later, while their ids are below `id_mask`. */
void table_index_some(struct table_index *index, const void *items, size_t count, struct table_shape shape,
                      const id_vector *ids);

static inline bool table_index_is_full(const struct table_index *index, size_t entries)
{
    return entries >= (size_t)index->mask / 4 * 3;
}

ALWAYS_INLINE uint64_t table_hash(const struct table_index *index, const void *key, size_t key_size)
{
    /* Seeded by an address, so that no input can be built to collide. Ids do not depend on it. */
    return XXH3_64bits_withSeed(key, key_size, (uintptr_t)index->slots);
}

/* The id of the item with this key. If there is none, `new_id` is entered for it, unless that is NO_ID. */
ALWAYS_INLINE uint32_t table_probe_from(const struct table_index *index, uint64_t hash, const void *items,
                                        struct table_shape shape, const void *key, uint32_t new_id)
{
    const uint32_t tag = (uint32_t)(hash >> 32) & ~index->id_mask;
    for (uint32_t at = hash & index->mask;; at = (at + 1) & index->mask) {
        const uint32_t slot = index->slots[at];
        if (slot == 0) {
            if (new_id != NO_ID)
                index->slots[at] = tag | (new_id + 1);
            return new_id;
        }
        const uint32_t id = (slot & index->id_mask) - 1;
        if ((slot & ~index->id_mask) == tag &&
            memcmp((const char *)items + id * shape.item_size, key, shape.key_size) == 0)
            return id;
    }
}

ALWAYS_INLINE uint32_t table_probe(const struct table_index *index, const void *items,
                                   struct table_shape shape, const void *key, uint32_t new_id)
{
    return table_probe_from(index, table_hash(index, key, shape.key_size), items, shape, key, new_id);
}

ALWAYS_INLINE uint32_t table_seek(const struct table_index *index, const void *items, size_t count,
                                  struct table_shape shape, const void *key)
{
    /* Without its index, a table could only say that the key is absent, which need not be so. */
    if (!index->slots && count)
        abort();
    return count ? table_probe(index, items, shape, key, NO_ID) : NO_ID;
}

ALWAYS_INLINE uint32_t table_enter(struct table_index *index, void *items, size_t *count,
                                   struct table_shape shape, const void *item)
{
    if (table_index_is_full(index, *count))
        table_index_rebuild(index, items, *count, shape);
    const uint32_t id = table_probe(index, items, shape, item, (uint32_t)*count);
    if (id == *count)
        memcpy((char *)items + (*count)++ * shape.item_size, item, shape.item_size);
    return id;
}

#define TABLE_SHAPE(t, key_size) ((struct table_shape){sizeof *(t)->items, key_size})

/* The id of the item whose key is at `key`, or NO_ID. */
#define table_find(t, key, key_size)                                                                         \
    table_seek(&(t)->index, (t)->items, (t)->count, TABLE_SHAPE(t, key_size), key)

/* The id of the item with the key of `*item`, which is added if there is none. */
#define table_intern(t, item, key_size)                                                                      \
    (vector_reserve(t, 1), table_enter(&(t)->index, (t)->items, &(t)->count, TABLE_SHAPE(t, key_size), item))

/* Starts fetching what a later look-up of this key will read first. */
#define table_prefetch(t, key, key_size)                                                                     \
    ((t)->index.slots                                                                                        \
         ? __builtin_prefetch(&(t)->index.slots[table_hash(&(t)->index, key, key_size) & (t)->index.mask])   \
         : (void)0)

/* It looks at two slots, and takes no branch on them: one that was mispredicted would cost more than a miss.
 */
ALWAYS_INLINE void table_fetch_item(const struct table_index *index, uint64_t hash, const void *items,
                                    size_t item_size)
{
    const bool is_another = (index->slots[hash & index->mask] ^ (uint32_t)(hash >> 32)) & ~index->id_mask;
    const uint32_t number = index->slots[(hash + is_another) & index->mask] & index->id_mask;
    const char *end = (const char *)items + (number + !number) * item_size;
    __builtin_prefetch(end - item_size);
    __builtin_prefetch(end - 1);
}

/* Once that has come, starts fetching the item that it points to. */
#define table_prefetch_item(t, key, key_size)                                                                \
    ((t)->index.slots ? table_fetch_item(&(t)->index, table_hash(&(t)->index, key, key_size), (t)->items,    \
                                         sizeof *(t)->items)                                                 \
                      : (void)0)

#define table_make_room(t, extra, key_size)                                                                  \
    (vector_reserve(t, extra),                                                                               \
     table_index_is_full(&(t)->index, (t)->count + (extra))                                                  \
         ? table_index_grow(&(t)->index, (t)->items, (t)->count, extra, TABLE_SHAPE(t, key_size))            \
         : (void)0)

/* For after keys have changed or moved. They must still be distinct. */
#define table_reindex(t, key_size)                                                                           \
    table_index_rebuild(&(t)->index, (t)->items, (t)->count, TABLE_SHAPE(t, key_size))

/* Frees the index alone. The next table_intern rebuilds it; until then, table_find ends the program. */
#define table_drop_index(t) (free((t)->index.slots), (void)((t)->index = (struct table_index){0}))

#define table_free(t) (table_drop_index(t), vector_free(t))

/* The same, for AUTO. */
static inline void table_cleanup(void *table)
{
    memory_cleanup((char *)table + offsetof(any_table, index.slots));
    memory_cleanup(table);
}
