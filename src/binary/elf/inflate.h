/* Compressed ELF sections. Unlike libelf 0.188 this reads zstd too, and leaves the handle as it was. */
#pragma once

#include <libelf.h>

#include "base/vector.h"

/* False, with `out` left empty, if the section is not compressed or is damaged. */
MUST_CHECK bool inflate_section(Elf *elf, Elf_Scn *section, byte_vector *out);
