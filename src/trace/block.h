/* A run of instructions with no branch before its last. It is a place in a file, so all processes share it.
 */
#pragma once

#include "arch/instruction.h"
#include "resolve/machine/code.h"

enum { LONGEST_BLOCK = 48 };

struct block {
    struct code_address start;
    uint8_t instruction_count;           /* 0: the code is missing, or is no instruction */
    uint16_t offsets[LONGEST_BLOCK + 1]; /* of each instruction from the start, and then of the end */
    struct instruction last;

    location_id function; /* as in struct place */
    bool is_named, is_entry, ends_caller;

    /* Caches, for whoever walks the blocks. */
    uint64_t last_walk;
    location_id exit_site;
    uint32_t last_tally;
};

static inline uint64_t block_size(const struct block *block)
{
    return block->offsets[block->instruction_count];
}
