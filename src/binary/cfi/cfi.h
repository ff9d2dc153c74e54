/*
 * A binary's call frame information.
 *
 * libdw is not used for it. That keeps a slot for every register up to the highest that a table names, so one
 * damaged number costs gigabytes for each address, and nothing can be checked before it does so.
 */
#pragma once

#include "binary/cfi/row.h"
#include "binary/elf/segments.h"

/* For one thread. Borrows the files, either of which may be NULL, and reads nothing until it is asked. */
struct cfi *cfi_new(const struct elf_file *image, const segment_vector *segments,
                    const struct elf_file *debug);
void cfi_free(struct cfi *cfi);

/* From .eh_frame, else from .debug_frame. Registers from `register_count` up are left out. */
MUST_CHECK bool cfi_find(struct cfi *cfi, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row);
