/* Finds the block at a run-time address, decoding each piece of code once. */
#pragma once

#include "resolve/machine/modules.h"
#include "trace/block.h"

struct blocks;

struct blocks *blocks_new(struct modules *modules);
void blocks_free(struct blocks *blocks);

/* Never NULL; valid until blocks_free. */
struct block *blocks_find(struct blocks *blocks, const struct address_space *space, uint64_t runtime_addr,
                          bool is_32_bit);
