/* Runs an entry's instructions, which build its function's rows one after another. */
#pragma once

#include "binary/cfi/entry.h"
#include "binary/cfi/row.h"

/* False if the instructions before that address are damaged. Registers from `register_count` up are left out.
 */
MUST_CHECK bool cfi_program_run(const struct cfi_section *section, const struct cfi_entry *entry,
                                uint64_t elf_vaddr, unsigned register_count, struct cfi_row *row);
