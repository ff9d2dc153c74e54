/* From places in files to the profile's locations, through a cache that all processes share. */
#pragma once

#include "resolve/machine/code.h"
#include "resolve/machine/modules.h"

enum { LOCATOR_BITS = 15 };

struct located_code {
    uint64_t offset;
    module_id module;
    uint32_t location_plus_one;
};

/* Zero but for `modules`, it is ready. */
struct locator {
    struct modules *modules;
    struct located_code recent[1 << LOCATOR_BITS];
};

ALWAYS_INLINE size_t cache_slot(uint64_t key, unsigned bits)
{
    return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

/* The LOCATION_CODE of that place. */
ALWAYS_INLINE location_id locate(struct locator *locator, struct code_address address)
{
    struct located_code *known =
        &locator->recent[cache_slot(address.offset + ((uint64_t)address.module << 32), LOCATOR_BITS)];
    if (known->offset != address.offset || known->module != address.module || !known->location_plus_one)
        *known = (struct located_code){
            address.offset, address.module,
            modules_locate(locator->modules, address.module, address.offset, LOCATION_CODE) + 1};
    return known->location_plus_one - 1;
}

static inline struct code_address located_at(const struct locator *locator, location_id id)
{
    const struct location *location = &locator->modules->profile->locations.items[id];
    return (struct code_address){.offset = location->offset, .module = location->module};
}
