/* From addresses to the profile's locations, through caches that spare the lock which all threads share. */
#pragma once

#include "resolve/machine/code.h"
#include "resolve/machine/modules.h"

/* Run-time addresses serve one process, and places in files all of them. */
enum { RUNTIME_ADDR_BITS = 13, CODE_BITS = 15 };

/* Version 0 is never looked up, so a zeroed entry matches nothing. */
struct located_address {
    uint64_t runtime_addr;
    uint32_t space_version;
    location_id location : 30;
    uint32_t is_unmapped : 1;  /* and then it has no location: broken chains hold countless such numbers */
    uint32_t starts_fiber : 1; /* if it is a caller's */
};

struct located_code {
    uint64_t offset;
    module_id module;
    uint32_t location_plus_one;
};

/* Zero but for `modules`, it is ready. It belongs to one thread. */
struct locator {
    struct modules *modules;
    VECTOR(struct code_address) addresses; /* by location, of those that it has given */
    struct located_address by_runtime_addr[1 << RUNTIME_ADDR_BITS]; /* for its user to fill */
    struct located_code by_code[1 << CODE_BITS];
};

ALWAYS_INLINE size_t locator_slot(uint64_t key, unsigned bits)
{
    return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

static inline location_id locator_add(struct locator *locator, struct code_address address,
                                      enum location_kind kind)
{
    const location_id location = modules_locate(locator->modules, address.module, address.offset, kind);
    vector_extend(&locator->addresses, (size_t)location + 1);
    locator->addresses.items[location] = address;
    return location;
}

ALWAYS_INLINE location_id locator_find(struct locator *locator, struct code_address address,
                                       enum location_kind kind)
{
    if (kind != LOCATION_CODE)
        return locator_add(locator, address, kind);
    struct located_code *known =
        &locator->by_code[locator_slot(address.offset + ((uint64_t)address.module << 32), CODE_BITS)];
    if (known->offset != address.offset || known->module != address.module || !known->location_plus_one)
        *known =
            (struct located_code){address.offset, address.module, locator_add(locator, address, kind) + 1};
    return known->location_plus_one - 1;
}
