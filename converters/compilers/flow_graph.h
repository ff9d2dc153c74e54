/* The basic blocks of one routine, and the ways between them. */
#pragma once

#include "profile/machine_code.h"

/* As the end of an edge: the routine's caller, or any place that the code does not tell. */
#define OUTSIDE NO_ID

struct basic_block {
    uint32_t first_instruction, instruction_count;
};

struct flow_edge {
    uint32_t from, to;
};

/*
 * The first block is the entry, and the first edge leads to it. Every block has an edge in and an edge out.
 * Jump tables are not read: their jumps all lead to one empty block, and that to each block with no other way
 * in.
 */
struct flow_graph {
    VECTOR(struct basic_block) blocks;
    VECTOR(struct flow_edge) edges;
};

struct flow_graph flow_graph_of(const struct machine_code *code, const struct code_routine *routine);
void flow_graph_free(struct flow_graph *graph);
