/*
 * From run-time addresses to code.
 *
 * While a recording is read, a frame is only a place in a module's file. That is the same in every process
 * that maps the file, so all that is learnt about it later is learnt once.
 */
#pragma once

#include "profile/profile.h"

struct binary;
struct jitdump;
struct address_space;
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
    uint64_t time_ns; /* JIT compilers reuse addresses */
};

/* A key for caches of code_find, or 0: what JIT code lies at an address depends on the time too. */
uint32_t code_map_version(const struct code_map *map);

/* In NO_MODULE if nothing executable is mapped there. */
struct code_address code_find(struct code_map *map, uint64_t runtime_addr);

/* The module's ELF file, which may turn out to be missing; NULL for the kernel, JIT code and NO_MODULE. */
struct binary *code_binary(struct code_map *map, module_id module);

/* NULL unless the module is a jitdump. */
const struct jitdump *code_jitdump(struct code_map *map, module_id module);
