/* Finds the block at a run-time address, decoding each piece of code once. */
#pragma once

#include "trace/replay.h"

struct blocks;

struct blocks *blocks_new(struct replay_sink *sink);
void blocks_free(struct blocks *blocks);

/* Never NULL; it belongs to the sink. */
struct block *blocks_find(struct blocks *blocks, const struct address_space *space, uint64_t runtime_addr,
                          bool is_32_bit);
