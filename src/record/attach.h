/*
 * Which processes --pid records: those named, and the descendants that they have already. perf itself follows
 * only new ones.
 */
#pragma once

#include "record/request.h"

/* The caller frees them. `unrecorded` gets the names of descendants that we have no right to, or "". */
id_vector attach_pids(const struct record_request *request, struct error *unrecorded);

/*
 * perf takes a while to start. A process that is born meanwhile may be missed, and one that ends may fail it.
 * Given the pids that it was `tried` with and those that there are `now`, says whether to start it once more,
 * and leaves the pids for that in `tried`.
 */
bool attach_revise(id_vector *tried, const id_vector *now, bool has_started, int tries);
