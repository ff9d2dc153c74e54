/* The files in which processes list the code that they generate. */
#pragma once

#include "resolve/machine/modules.h"

/* The module of a process's perf map, which may not exist. */
module_id jit_files_perf_map_of(struct modules *modules, const struct address_space *space, int32_t pid,
                                struct mapping mapping);

/* Whether the file of such a module, or of a jitdump, is anywhere. */
bool jit_files_exist(struct modules *modules, module_id module);

/* While a recording is under way, keeps the file open if it is a container's, which may be gone when it is
 * read. */
void jit_files_hold(struct modules *modules, module_id module);

/* These are NULL if it is not. */
struct jitdump *jit_files_dump(struct modules *modules, module_id module);
struct perf_map *jit_files_map(struct modules *modules, module_id module);

/* Why a perf map that was found may be another process's, or FINDING_NONE. */
enum finding_code jit_files_doubt(struct modules *modules, module_id module);

static inline struct recorded_process process_of_space(const struct address_space *space, int32_t pid)
{
    return (struct recorded_process){pid, space->program_addr, space->program_inode};
}

/* A recording that is read as it runs may have looked at a map before the runtime was done with it. */
void jit_files_refresh_map(struct modules *modules, module_id module);

/* Whether a file that was found was last written before the first sample was taken. */
bool jit_files_predate_samples(const struct modules *modules, module_id module);
