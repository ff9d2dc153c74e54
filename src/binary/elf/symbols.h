/* The functions that a binary's symbol tables name, by address. */
#pragma once

#include "base/arena.h"
#include "binary/elf/elf_file.h"
#include "binary/elf/symbol.h"

/* From here to the next one, addresses belong to this symbol as far as its size reaches. */
struct symbol_extent {
    uint64_t elf_vaddr;
    uint32_t symbol;
};

/* A zeroed table is empty. Names are borrowed from the files. */
struct symbol_table {
    symbol_vector symbols; /* by address, one per address */
    VECTOR(struct symbol_extent) extents;
    symbol_vector aliases; /* the other names of those addresses, by address */
    symbol_vector stubs;   /* of the PLT, by address */
    struct elf_file *mini_debug_info;
    struct arena arena;
};

struct symbol_sources {
    const struct elf_file *image, *symbols; /* the latter has the full table; either may be NULL */
    symbol_vector others;                   /* from outside ELF's tables, by address */
    /* Where the function around an address ends, by its unwind entry. If it has none, where the next entry
     * begins. */
    uint64_t (*function_end)(void *context, uint64_t elf_vaddr, bool *has_entry);
    void *context;
};

void symbol_table_load(struct symbol_table *table, const struct symbol_sources *sources);
void symbol_table_free(struct symbol_table *table);
const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t elf_vaddr);

/* The variables that a file names, by address, one per address. The caller frees the vector. */
symbol_vector symbols_of_variables(const struct elf_file *file, struct arena *names);

/* NULL if none of these holds the address. */
const struct symbol *symbol_holding(const symbol_vector *symbols, uint64_t elf_vaddr);

/* Looks through the file itself, for a defined symbol of any type. */
MUST_CHECK bool symbol_find_in_file(const struct elf_file *file, const char *name, uint64_t *elf_vaddr);

/* Whether `part` was split off `function` by the compiler, as "f.cold" is off "f". */
bool symbol_is_cold_part_of(const struct symbol *part, const struct symbol *function);
