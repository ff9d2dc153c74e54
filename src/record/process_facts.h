/* What /proc says of one process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct process_facts {
    int32_t inner_pid; /* as it knows itself, in a container */
    bool catches_quit, is_stopped;
    int64_t started_ns; /* since 1970, and no later than the truth; 0 if it is gone */
};

struct process_facts process_facts_read(int32_t pid);

bool process_descends_from_us(int32_t pid);

/* Whether a file of its folder, such as "maps" or "cmdline", holds the text. */
bool process_file_holds(int32_t pid, const char *name, const char *text);
