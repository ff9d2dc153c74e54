/* A growable array of any type. A zeroed vector is empty; growing one moves its items. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define VECTOR(type)                                                                                         \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

typedef VECTOR(uint8_t) byte_vector;
typedef VECTOR(char) char_vector;
typedef VECTOR(uint32_t) id_vector;
typedef VECTOR(uint64_t) u64_vector;
typedef VECTOR(const char *) string_vector;

ALWAYS_INLINE void *vector_grown(void *items, size_t needed, size_t *capacity, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = MAX(needed, *capacity + *capacity / 2 + 8);
    return memory_resize(items, *capacity, item_size);
}

#define vector_reserve(v, extra)                                                                             \
    ((v)->items = vector_grown((v)->items, (v)->count + (extra), &(v)->capacity, sizeof *(v)->items))

/* The value must not be computed by something that changes the vector. */
#define vector_push(v, ...) (vector_reserve(v, 1), (v)->items[(v)->count] = (__VA_ARGS__), (void)(v)->count++)

/* The value is computed last, and must not change the vector either. */
#define vector_insert(v, index, ...)                                                                         \
    (vector_reserve(v, 1),                                                                                   \
     memmove((v)->items + (index) + 1, (v)->items + (index), ((v)->count++ - (index)) * sizeof *(v)->items), \
     (void)((v)->items[index] = (__VA_ARGS__)))

#define vector_append(v, source, n)                                                                          \
    (vector_reserve(v, n), memcpy((v)->items + (v)->count, source, (n) * sizeof *(v)->items),                \
     (void)((v)->count += (n)))

/* Adds zeroed items until there are at least `n`. */
#define vector_extend(v, n)                                                                                  \
    ((n) <= (v)->count ? (void)0                                                                             \
                       : (vector_reserve(v, (n) - (v)->count),                                               \
                          memset((v)->items + (v)->count, 0, ((n) - (v)->count) * sizeof *(v)->items),       \
                          (void)((v)->count = (n))))

#define vector_last(v) (&(v)->items[(v)->count - 1])

#define vector_each(item, v)                                                                                 \
    for (__typeof__(*(v)->items) *item = (v)->items; (item) && (item) < (v)->items + (v)->count; (item)++)

/* Removes, keeping the order, each `item` for which the condition is false. */
#define vector_retain(item, v, condition)                                                                    \
    do {                                                                                                     \
        size_t retained = 0;                                                                                 \
        vector_each (item, v)                                                                                \
            if (condition)                                                                                   \
                (v)->items[retained++] = *(item);                                                            \
        (v)->count = retained;                                                                               \
    } while (0)

#define vector_sort(v, compare)                                                                              \
    ((v)->count > 1 ? qsort((v)->items, (v)->count, sizeof *(v)->items, compare) : (void)0)

#define vector_sort_with(v, compare, context)                                                                \
    ((v)->count > 1 ? qsort_r((v)->items, (v)->count, sizeof *(v)->items, compare, (void *)(context))        \
                    : (void)0)

#define vector_free(v) (free((void *)(v)->items), (v)->items = NULL, (void)((v)->count = (v)->capacity = 0))

static inline bool ids_hold(const id_vector *ids, uint32_t wanted)
{
    vector_each (id, ids)
        if (*id == wanted)
            return true;
    return false;
}

ALWAYS_INLINE size_t sorted_rank(const void *items, size_t count, size_t item_size, uint64_t key)
{
    size_t low = 0;
    while (count > 0) {
        const size_t half = count / 2;
        uint64_t probe;
        memcpy(&probe, (const char *)items + (low + half) * item_size, sizeof probe);
        low += probe <= key ? half + 1 : 0;
        count = probe <= key ? count - half - 1 : half;
    }
    return low;
}

/* For items that begin with a uint64_t and are sorted by it: how many are at or below `key`. */
#define vector_rank(v, key) sorted_rank((v)->items, (v)->count, sizeof *(v)->items, key)

/* The sort callback for such items. */
static inline int compare_leading_u64(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
