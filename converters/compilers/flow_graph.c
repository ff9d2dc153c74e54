#include "converters/compilers/flow_graph.h"

struct graphing {
    const struct machine_code *code;
    const struct code_routine *routine;
    uint32_t *block_of; /* by the routine's instructions */
    struct flow_graph graph;
};

static const struct code_instruction *instruction_of(const struct graphing *graphing, uint32_t position)
{
    return &graphing->code->instructions.items[graphing->routine->first_instruction + position];
}

/* The position in the routine that a branch or a jump goes to, or OUTSIDE. */
static uint32_t target_of(const struct graphing *graphing, const struct code_instruction *instruction)
{
    const bool stays = (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP) &&
                       instruction->target - graphing->routine->offset < graphing->routine->size;
    return stays ? machine_code_instruction_at(graphing->code, instruction->target) -
                       graphing->routine->first_instruction
                 : OUTSIDE;
}

static bool falls_through(enum code_flow flow)
{
    return flow != FLOW_JUMP && flow != FLOW_INDIRECT_JUMP && flow != FLOW_RETURN;
}

static void find_blocks(struct graphing *graphing)
{
    const uint32_t count = graphing->routine->instruction_count;
    AUTO_FREE bool *begins_block = memory_new(count + 1, sizeof *begins_block);
    begins_block[0] = true;
    for (uint32_t i = 0; i < count; i++) {
        const struct code_instruction *instruction = instruction_of(graphing, i);
        const uint32_t target = target_of(graphing, instruction);
        begins_block[i + 1] |= instruction->flow == FLOW_BRANCH || !falls_through(instruction->flow);
        if (target != OUTSIDE)
            begins_block[target] = true;
    }
    struct flow_graph *graph = &graphing->graph;
    for (uint32_t i = 0; i < count; i++) {
        if (begins_block[i])
            vector_push(&graph->blocks, (struct basic_block){graphing->routine->first_instruction + i});
        vector_last(&graph->blocks)->instruction_count++;
        graphing->block_of[i] = (uint32_t)graph->blocks.count - 1;
    }
}

static void add_edge(struct flow_graph *graph, uint32_t from, uint32_t to)
{
    vector_push(&graph->edges, (struct flow_edge){from, to});
}

/* Adds to `by_table` the blocks that end in an indirect jump. */
static void add_direct_edges(struct graphing *graphing, id_vector *by_table)
{
    struct flow_graph *graph = &graphing->graph;
    for (uint32_t id = 0; id < graph->blocks.count; id++) {
        const struct basic_block block = graph->blocks.items[id];
        const struct code_instruction *last =
            &graphing->code->instructions.items[block.first_instruction + block.instruction_count - 1];
        const uint32_t target = target_of(graphing, last);
        if (target != OUTSIDE)
            add_edge(graph, id, graphing->block_of[target]);
        /* A branch out of the routine leads to its cold part, and is taken for one that is never taken. */
        if (falls_through(last->flow))
            add_edge(graph, id, id + 1 < graph->blocks.count ? id + 1 : OUTSIDE);
        else if (last->flow == FLOW_INDIRECT_JUMP)
            vector_push(by_table, id);
        else if (target == OUTSIDE)
            add_edge(graph, id, OUTSIDE);
    }
}

static void add_indirect_edges(struct flow_graph *graph, const id_vector *by_table)
{
    const uint32_t count = (uint32_t)graph->blocks.count;
    AUTO_FREE bool *is_reached = memory_new(count, sizeof *is_reached);
    vector_each (edge, &graph->edges)
        if (edge->to != OUTSIDE && edge->to != edge->from)
            is_reached[edge->to] = true;
    /* Without a table, an indirect jump is a tail call, and a block with no way in handles exceptions. */
    uint32_t table = OUTSIDE;
    for (uint32_t id = 0; id < count; id++) {
        if (is_reached[id])
            continue;
        table = by_table->count ? count : OUTSIDE;
        add_edge(graph, table, id);
    }
    if (table != OUTSIDE)
        vector_push(&graph->blocks, (struct basic_block){0});
    vector_each (id, by_table)
        add_edge(graph, *id, table);
}

struct flow_graph flow_graph_of(const struct machine_code *code, const struct code_routine *routine)
{
    AUTO_FREE uint32_t *block_of = memory_new(routine->instruction_count, sizeof *block_of);
    struct graphing graphing = {code, routine, block_of};
    AUTO_FREE id_vector by_table = {0};
    find_blocks(&graphing);
    add_edge(&graphing.graph, OUTSIDE, 0);
    add_direct_edges(&graphing, &by_table);
    add_indirect_edges(&graphing.graph, &by_table);
    return graphing.graph;
}

void flow_graph_free(struct flow_graph *graph)
{
    vector_free(&graph->blocks);
    vector_free(&graph->edges);
}
