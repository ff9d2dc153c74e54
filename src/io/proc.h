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

/* Both since 1970. A start is no later than the truth, and 0 if the process is gone. */
int64_t proc_boot_ns(void);
int64_t proc_started_ns(int32_t pid);

/* The pid that it knows itself by, in a container. */
int32_t proc_inner_pid(int32_t pid);

bool proc_descends_from_us(int32_t pid);

/* Whether a file of its folder, such as "maps" or "cmdline", holds the text. */
bool proc_file_holds(int32_t pid, const char *name, const char *text);
