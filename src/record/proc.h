/* The files of /proc, and their syntax. A process may be gone at any moment, and then has no values. */
#pragma once

#include "base/vector.h"

/* A file in the folder of a process or a thread, or "". The caller frees it. */
char *proc_read(uint32_t id, const char *name);

/* The last value on a line of a "status", whose key is given as in "\nPPid:", or "". */
const char *proc_status_value(const char *status, const char *key);

/* The fields of a "stat", by their numbers in proc(5). */
enum stat_field { STAT_STATE = 3, STAT_PARENT = 4, STAT_THREADS = 20, STAT_START_TICKS = 22 };

/* The rest of the text from that field on, or "". */
const char *proc_stat_field(const char *stat, enum stat_field wanted);

/* Appends the numbers in a folder such as /proc or /proc/PID/task. */
void proc_list_ids(const char *folder, id_vector *ids);
