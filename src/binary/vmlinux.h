/* The image of the recorded kernel, which has the lines and inlines that a list of symbols lacks. */
#pragma once

#include "binary/binary.h"
#include "binary/kernel/match.h"

struct vmlinux {
    struct binary *binary; /* which the caller frees; NULL if no file fits */
    uint64_t slide;        /* an ELF address plus this is a run-time address */
};

/* The file that the user named, else one of the recorded build id, unless the user named a list. */
struct vmlinux vmlinux_find(const struct search_options *search, const struct kernel_identity *identity);
