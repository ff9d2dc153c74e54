/* A function, as a symbol table or the PLT names it. */
#pragma once

#include "base/vector.h"

struct symbol {
    uint64_t elf_vaddr, size;
    const char *name; /* as the linker spells it, without a version; "name@plt" for a PLT stub */
    bool is_plt;
};

typedef VECTOR(struct symbol) symbol_vector;
