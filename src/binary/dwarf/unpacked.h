/*
 * A debug file's DWARF, unpacked into an ELF file in memory.
 *
 * libdw inflates every section that it knows, once for each handle, and a handle serves one thread. The copy
 * has only the sections that we read, and all handles share it. It also has no link to a dwz file, which
 * libdw would follow to whatever lies at that path.
 */
#pragma once

#include "base/workers.h"
#include "binary/elf/elf_file.h"

/* NULL where the file itself serves as well. Changes `elf`, which must be the caller's own. `workers` may be
 * NULL. */
struct elf_file *debug_file_unpack(Elf *elf, struct workers *workers);
