/* The symbols that simpleperf puts into a recording, for those of a file's functions that were sampled. */
#pragma once

#include "base/sort.h"

struct recorded_symbol {
    uint64_t address, size;
    const char *name;
};

struct recorded_symbols {
    VECTOR(struct recorded_symbol) all; /* by address */
    enum {
        ADDRESSES_AT_RUN_TIME,
        ADDRESSES_FROM_OFFSET,  /* the offset in the file, or in a kernel module, plus `bias` */
        ADDRESSES_FROM_MAPPING, /* the offset in the mapping, plus `bias` */
    } addresses;
    uint64_t bias;
};

/* NULL if no symbol holds the address. */
static inline const char *recorded_symbol_at(const struct recorded_symbols *symbols, uint64_t address)
{
    const size_t rank = vector_rank(&symbols->all, address);
    const struct recorded_symbol *symbol = rank ? &symbols->all.items[rank - 1] : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol->name : NULL;
}
