/* The names that were found for a batch of addresses in one binary. */
#pragma once

#include "base/arena.h"
#include "findings/finding.h"

struct source_function {
    const char *name;        /* demangled, or qualified by its scopes */
    const char *system_name; /* the symbol or linkage name, else DW_AT_name */
    const char *file;        /* that of the frame's line, so a function may appear once per file; or "" */
    uint32_t start_line;
    const char *start_file; /* the one that `start_line` is of, if that is not `file`; else NULL */
};

struct source_frame {
    uint32_t function;      /* an index into `functions` */
    uint32_t line;          /* 0: unknown */
    uint32_t discriminator; /* tells apart the blocks of one line */
};

/* A run of `frames`, innermost first. Empty for an address that has no name. */
struct source_chain {
    uint32_t first_frame, frame_count;
};

/* A zeroed one is empty. It owns its strings, and does not depend on the number of workers. */
struct symbolization {
    VECTOR(struct source_chain) chains; /* one per address */
    VECTOR(struct source_frame) frames;
    VECTOR(struct source_function) functions; /* distinct, in order of first use */
    struct findings findings;
    struct arena arena;
};

void symbolization_free(struct symbolization *symbolization);
