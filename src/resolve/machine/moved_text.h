/* A file's code that was copied to anonymous memory at the same address, so as to run from huge pages. */
#pragma once

#include "resolve/machine/modules.h"

/* Gives anonymous memory, mapped by its process's perf map, back to the file whose text it replaces or
 * continues. */
void moved_text_claim(struct modules *modules, struct address_space *space, struct mapping *anonymous);

/* The same for that which lies just before a new mapping of a file, as perf lists it for a running process.
 */
void moved_text_claim_before(struct modules *modules, struct address_space *space, struct mapping of_file);
