/*
 * The line table of one unit, DWARF 2 to 5.
 *
 * libdw would build and sort every row, mixing those of discarded code with the real ones. Here the program
 * runs once, past the few addresses that are wanted, and nothing else is kept.
 */
#pragma once

#include "base/arena.h"
#include "binary/dwarf/addresses.h"
#include "binary/dwarf/debug_info.h"

struct line_file {
    const char *name, *path; /* the path is joined at first use */
    uint64_t directory;
};

typedef VECTOR(struct line_file) line_file_vector;

struct line_table {
    struct cursor program;
    struct bytes operand_counts;
    uint8_t instruction_size, line_range, first_special_opcode;
    int8_t line_base;
    const char *unit_directory;
    line_file_vector directories, files;
};

struct line_row {
    uint32_t file, line, discriminator;
    bool is_found;
};

/* A table that fails is empty, and is freed like any other. One that the unit lacks is no failure. */
MUST_CHECK bool line_table_open(struct line_table *table, const struct debug_handle *handle, Dwarf_Die *unit);
void line_table_free(struct line_table *table);

/* Fills zeroed `rows`, one per address. */
MUST_CHECK bool line_table_find(const struct line_table *table, const struct wanted_addresses *addresses,
                                struct line_row *rows);

/* The path of the file with this number, kept in `arena`; or NULL. */
const char *line_table_path(struct line_table *table, uint64_t file, struct arena *arena);
