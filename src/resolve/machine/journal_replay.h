/* Lays the lines of io/code_journal.h over the memory of their processes, as the recording reaches their
 * times. */
#pragma once

#include "resolve/machine/machine.h"

/* Brings the processes up to this time. Only for a recording that has a journal. */
void journal_replay(struct machine *machine, uint64_t time_ns);
