/* Files that ran at one path, as when a program is deployed anew or a container has its own. */
#pragma once

#include "resolve/machine/modules.h"

/* The module of an ELF file. Each inode has its own, unless the mapping itself gave a build id. */
module_id inodes_module(struct modules *modules, struct wanted_file file, struct mapping mapping);

/* Once all are known, leaves the build id that perf took from a path to just one of them, and to none
 * that was overwritten meanwhile. */
void inodes_settle(struct modules *modules);
