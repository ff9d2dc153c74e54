/* Joining what the symbol table and DWARF say of each address into one chain of distinct, readable functions.
 */
#pragma once

#include "binary/demangle/demangle.h"
#include "binary/dwarf/lookup.h"
#include "binary/elf/symbols.h"
#include "binary/go/function_table.h"
#include "binary/symbolization.h"

struct name_sources {
    const struct symbol_table *symbols;
    const struct inline_lookup *dwarf; /* of the same request, or NULL */
    const struct go_table *go;         /* or NULL */
    enum symbol_dialect dialect;
};

void name_addresses(struct name_sources sources, struct symbolize_request request,
                    struct symbolization *result);
