/* Which processes --pid records: those named, and the descendants that they have already. perf follows only
 * new ones. */
#pragma once

#include "record/request.h"

/* The caller frees them. `unrecorded` gets the names of descendants that we have no right to, or "". */
id_vector attach_pids(const struct record_request *request, struct error *unrecorded);

/* Whether `some` has a pid that `others` lacks. */
bool attach_has_more(const id_vector *some, const id_vector *others);
