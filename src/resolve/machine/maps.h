/* What the records of maps mean: which module's code lies there from now on. */
#pragma once

#include "resolve/machine/modules.h"

/* Takes in an mmap or ksymbol record of the kernel's, or an mmap record of a process. */
void maps_apply_to_kernel(struct modules *modules, struct address_space *space, const struct record *record);
void maps_apply_to_process(struct modules *modules, struct address_space *space, const struct record *record);

/* For a process's map that is not executable. It only unmaps code, and says whether there was any. */
bool maps_apply_data(struct address_space *space, const struct mmap_record *map);

/* `space` is a copy of the parent's, and `record` the fork. */
void maps_start_child(struct modules *modules, struct address_space *space, const struct record *record);
