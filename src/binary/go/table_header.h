/* Finds Go's table in an image, and the parts of it. */
#pragma once

#include "binary/elf/segments.h"

/* The first release of each format. */
enum go_format { GO_1_16, GO_1_18, GO_1_20 };

struct go_header {
    enum go_format format;
    uint8_t instruction_size, word_size;
    uint64_t function_count;
    uint64_t text_vaddr;  /* what the functions' addresses count from */
    struct cursor module; /* the runtime's description of it; empty if not found, and in the oldest format */
    /* Each from its start to the end of the table. */
    struct cursor names, units, files, value_tables, functions;
};

MUST_CHECK bool go_header_find(struct go_header *header, const struct elf_file *image,
                               const segment_vector *segments);
