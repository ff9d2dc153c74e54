/* The content of sections that may be compressed, with zlib or zstd or in the old ".zdebug" way. */
#pragma once

#include "binary/elf/elf_file.h"

/* False, having added nothing, if it is empty or damaged. May change `elf`, which must be the caller's own.
 */
MUST_CHECK bool section_append_inflated(Elf *elf, const struct elf_section *section, byte_vector *out);
