#include "converters/html/cells.h"

#include "base/weight.h"

enum key_part { PART_ITEM, PART_GROUP };

static uint32_t key_part(const struct cell *cell, enum key_part part)
{
    return part == PART_GROUP ? cell->group : cell->item;
}

/* A stable counting sort: there may be millions of cells, and their keys are small. */
static uint32_t *order_by(const cell_vector *cells, enum key_part part, const uint32_t *earlier_order)
{
    size_t key_count = 0;
    vector_each (cell, cells)
        key_count = MAX(key_count, (size_t)key_part(cell, part) + 1);
    AUTO_FREE uint32_t *starts = memory_new(key_count + 1, sizeof *starts);
    vector_each (cell, cells)
        starts[key_part(cell, part) + 1]++;
    for (size_t key = 1; key < key_count; key++)
        starts[key] += starts[key - 1];
    uint32_t *order = memory_new(cells->count, sizeof *order);
    for (uint32_t index = 0; index < cells->count; index++) {
        const uint32_t id = earlier_order ? earlier_order[index] : index;
        order[starts[key_part(&cells->items[id], part)]++] = id;
    }
    return order;
}

void cells_settle(cell_vector *cells, uint32_t *places)
{
    if (!cells->count)
        return;
    AUTO_FREE uint32_t *by_item = order_by(cells, PART_ITEM, NULL);
    AUTO_FREE uint32_t *order = order_by(cells, PART_GROUP, by_item);
    cell_vector settled = {0};
    vector_reserve(&settled, cells->count);
    for (size_t index = 0; index < cells->count; index++) {
        const struct cell cell = cells->items[order[index]];
        struct cell *last = settled.count ? vector_last(&settled) : NULL;
        if (last && last->group == cell.group && last->item == cell.item) {
            last->samples = weight_add(last->samples, cell.samples);
            last->weight = weight_add(last->weight, cell.weight);
        } else {
            vector_push(&settled, cell);
        }
        if (places)
            places[order[index]] = (uint32_t)settled.count - 1;
    }
    vector_free(cells);
    *cells = settled;
}

/* The weight of one sample, if it is the same throughout, as with clocks and fixed periods; else 0. */
static uint64_t common_period(const cell_vector *cells)
{
    const struct cell *first = cells->items;
    const uint64_t period = cells->count && first->samples ? first->weight / first->samples : 0;
    vector_each (cell, cells) {
        uint64_t weight;
        if (__builtin_mul_overflow(cell->samples, period, &weight) || weight != cell->weight)
            return 0;
    }
    return period;
}

/* Column by column, because like numbers deflate well together. */
void cells_pack(const cell_vector *cells, struct packed *packed)
{
    const struct cell *items = cells->items;
    const uint64_t period = common_period(cells);
    packed_add(packed, cells->count);
    packed_add(packed, period);
    for (size_t first = 0, end = 0; first < cells->count; first = end) {
        while (end < cells->count && items[end].group == items[first].group)
            end++;
        packed_add(packed, items[first].group);
        packed_add(packed, end - first);
        for (size_t index = first; index < end; index++)
            packed_add(packed, items[index].item - (index > first ? items[index - 1].item : 0));
    }
    vector_each (cell, cells)
        packed_add(packed, cell->samples);
    for (size_t index = 0; index < cells->count && !period; index++)
        packed_add(packed, items[index].weight);
}
