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
    symbol_vector stubs; /* of the PLT, by address */
    struct elf_file *mini_debug_info;
    struct arena arena;
};

/* `symbols` is the file with the full table. Either file may be NULL. */
void symbol_table_load(struct symbol_table *table, const struct elf_file *image,
                       const struct elf_file *symbols);
void symbol_table_free(struct symbol_table *table);
const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t elf_vaddr);

/* Looks through the file itself, for a defined symbol of any type. */
MUST_CHECK bool symbol_find_in_file(const struct elf_file *file, const char *name, uint64_t *elf_vaddr);

/* Whether `part` was split off `function` by the compiler, as "f.cold" is off "f". */
bool symbol_is_cold_part_of(const struct symbol *part, const struct symbol *function);
