/*
 * From run-time addresses to code.
 *
 * While a recording is read, a frame is only a place in a module's file. That is the same in every process
 * that maps the file, so all that is learnt about it later is learnt once.
 */
#pragma once

#include "binary/jit/perf_map.h"
#include "resolve/machine/address_space.h"

struct modules;

/* Has no padding, so it can serve as a key. Name the fields when making one. */
struct code_address {
    uint64_t offset; /* as in struct location */
    module_id module;
    uint32_t zero;
};

/* One address space at one moment. */
struct code_map {
    struct modules *modules;
    const struct address_space *space;
    uint64_t time_ns;    /* JIT compilers reuse addresses */
    struct mapping last; /* that code_find went by alone, as it would for all of it; empty at first */
};

/* Whether what lies at an address can change while the space's version stays, as JIT code does. */
static inline bool code_depends_on_time(const struct address_space *space)
{
    return space->jitdump;
}

/* A key for caches of code_find, or 0 where it depends on the time. */
uint32_t code_map_version(const struct code_map *map);

ALWAYS_INLINE bool mapping_holds(const struct mapping *mapping, uint64_t runtime_addr)
{
    return runtime_addr - mapping->start < mapping->end - mapping->start;
}

ALWAYS_INLINE struct code_address code_in_mapping(const struct mapping *mapping, uint64_t runtime_addr)
{
    return (struct code_address){.offset = runtime_addr - mapping->start + mapping->file_offset,
                                 .module = mapping->module};
}

/* In NO_MODULE if nothing executable is mapped there. */
struct code_address code_find(struct code_map *map, uint64_t runtime_addr);

/* The line of a perf map that covers the address, with its start as an offset; without a name if none does.
 */
struct perf_map_line code_perf_map_line(struct code_map *map, struct code_address address);
