/* The name of the function that a DWARF entry describes, or is an instance of. */
#pragma once

#include <elfutils/libdw.h>

#include "base/table.h"
#include "binary/dwarf/lines.h"

struct die_function {
    const char *system_name;    /* the linkage name, else DW_AT_name; NULL if neither can be read */
    const char *qualified_name; /* DW_AT_name behind its scopes; NULL where there is a linkage name */
    uint32_t start_line;
    const void *origin;     /* the same for all instances of one function */
    const char *start_file; /* the one that `start_line` is of, or NULL */
};

struct known_function {
    const void *entry; /* the key */
    struct die_function function;
};

/* DWARF links no entry to its parent, so parents are found from the top down, through these lists. */
struct known_children {
    const void *entry;  /* the key */
    u64_vector offsets; /* ascending */
};

/* Under link-time optimisation, a function is declared in another unit than its code. */
struct known_unit {
    const Dwarf_CU *unit; /* the key */
    struct line_table lines;
};

/* A zeroed one is ready. It serves one handle, and names last as long as both. */
struct function_namer {
    TABLE(struct known_unit) units;
    TABLE(struct known_function) functions;
    TABLE(struct known_children) children;
    struct arena arena;
};

struct die_function function_namer_name(struct function_namer *namer, const struct debug_handle *handle,
                                        Dwarf_Die *die);
void function_namer_free(struct function_namer *namer);

/* 0 if the entry lacks the attribute. */
uint32_t die_number(Dwarf_Die *die, unsigned attribute_name);
