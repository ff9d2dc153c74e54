/* Reading the frames of the wanted addresses of one compilation unit. */
#pragma once

#include "binary/dwarf/debug_info.h"
#include "binary/dwarf/functions.h"
#include "binary/dwarf/lookup_request.h"
#include "binary/elf/symbols.h"

struct inline_frame {
    struct die_function function; /* only the outermost may lack a name */
    const char *file;             /* of the line, or NULL */
    uint32_t line, discriminator;
};

/* One thread's state. What it finds is valid until it is freed. */
struct unit_reader {
    struct debug_handle handle;
    const struct symbol_table *symbols;
    struct function_namer namer;
    struct arena arena;
    enum name_detail detail;
    bool wants_discriminators;
};

struct unit {
    Dwarf_Off die_offset;
    u64_vector elf_vaddrs; /* ascending */

    /* What unit_read finds. The frames of address i, innermost first, run from starts[i] to starts[i + 1]. */
    VECTOR(struct inline_frame) frames;
    id_vector starts;
    const char *missing_split_file;
    bool is_damaged;
};

void unit_read(struct unit *unit, struct unit_reader *reader);
void unit_free(struct unit *unit);
