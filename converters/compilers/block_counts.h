/*
 * How often each block of a routine ran, estimated from samples of time.
 *
 * Samples over instructions would be the answer if all instructions took equally long. But one block waits
 * for memory, and the next retires unseen in its shadow. What still holds is that a block is left as often as
 * it is entered, so the counts are the flow through the graph that lies nearest to the samples. A stall in a
 * block that every path crosses would raise them all, so what one instruction has in excess counts for
 * little.
 */
#pragma once

#include "converters/compilers/flow_graph.h"

/*
 * `samples` is by the code's instructions. Fills `counts`, by block, in samples for each instruction, and
 * returns the routine's entries in the same unit.
 */
double block_counts_estimate(const struct flow_graph *graph, const double *samples, double *counts);
