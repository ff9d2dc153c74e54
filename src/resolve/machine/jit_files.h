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

/* A runtime may write its map only as it exits, after a recording that was read as it ran first looked for
 * it. */
void jit_files_forget_absence(struct modules *modules, module_id module);
