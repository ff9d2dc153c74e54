/* Which addresses of a binary are to be named, and how fully. */
#pragma once

#include <stdint.h>

#include "base/workers.h"

enum name_detail {
    NAMES_INLINES,   /* inline frames and lines */
    NAMES_OUTERMOST, /* only the function that holds the code, with its file and the line within it */
    NAMES_SYMBOLS,   /* ELF symbols alone: DWARF is not read */
};

struct symbolize_request {
    const uint64_t *elf_vaddrs; /* ascending; repeats are allowed */
    size_t count;
    enum name_detail detail;
    struct workers *workers;   /* may be called from one of their tasks; NULL: use this thread alone */
    bool wants_discriminators; /* without it, those of inlined calls are not read */
};
