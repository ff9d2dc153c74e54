/*
 * A binary's call frame information.
 *
 * libdw is not used for it. That keeps a slot for every register up to the highest that a table names, so one
 * damaged number costs gigabytes for each address, and nothing can be checked before it does so.
 */
#pragma once

#include "binary/cfi/entry.h"
#include "binary/cfi/row.h"
#include "binary/go/function_table.h"

/* For one thread. Borrows the files and the table, any of which may be NULL, and reads nothing until it is
 * asked. */
struct cfi *cfi_new(const struct elf_file *image, const segment_vector *segments,
                    const struct elf_file *debug, const struct go_table *go);
void cfi_free(struct cfi *cfi);

/* From .eh_frame, else from .debug_frame, else from Go's table. Registers from `register_count` up are left
 * out. */
MUST_CHECK bool cfi_find(struct cfi *cfi, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row);

struct code_range {
    uint64_t start, end;
};

/* The function that the tables delimit around an address. */
MUST_CHECK bool cfi_function_at(struct cfi *cfi, uint64_t elf_vaddr, struct code_range *range);

/* Where the first function that they delimit above an address starts, or UINT64_MAX. */
uint64_t cfi_next_function(struct cfi *cfi, uint64_t elf_vaddr);

/* For generated code, whose .eh_frame describes it alone. `offset` is from the start of the code. */
MUST_CHECK bool cfi_find_in_generated(struct cfi_section eh_frame, uint64_t offset, unsigned register_count,
                                      struct cfi_row *row);
