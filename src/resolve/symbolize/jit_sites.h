/* Names the sites of code that a runtime generated. The first two return why names may be missing. */
#pragma once

#include "resolve/symbolize/sites.h"

struct finding name_from_perf_map(struct modules *modules, struct sites *sites);
struct finding name_from_jitdump(struct modules *modules, struct sites *sites);

/* This one leaves none unnamed. */
void name_from_timed_lines(struct modules *modules, struct sites *sites);

/* Code that a missing or damaged dump would have named is billed to the process's perf map, so no site tells.
 */
void note_faulty_jitdumps(struct modules *modules);
