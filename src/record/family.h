/* Which processes descend from which, as /proc has it at one moment. Without /proc, none do. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

/* Appends every descendant of these processes that has not exited, but for `spared` and its own. */
void family_extend(id_vector *pids, pid_t spared);

/* The same for our own descendants. The caller frees them. */
id_vector family_of_ours(pid_t spared);

void family_signal(int number, pid_t spared);

/* Names the first few, as in "nginx (pid 12), nginx (pid 13)". None make it empty. */
void family_describe(const id_vector *pids, struct error *names);
