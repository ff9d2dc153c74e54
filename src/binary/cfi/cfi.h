/*
 * A binary's call frame information.
 *
 * libdw is not used for it. That keeps a slot for every register up to the highest that a table names, so one
 * damaged number costs gigabytes for each address, and nothing can be checked before it does so.
 */
#pragma once

#include "binary/binary.h"
#include "binary/cfi/row.h"

/* For one thread. Reads nothing until it is asked. */
struct cfi *cfi_new(struct binary *binary);
void cfi_free(struct cfi *cfi);

/* From .eh_frame, else from .debug_frame. Registers from `register_count` up are left out. */
MUST_CHECK bool cfi_find(struct cfi *cfi, uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row);
