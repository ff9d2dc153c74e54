/*
 * What a process has mapped where.
 *
 * The mappings form a persistent tree: a copy shares all of it, and a change copies one path. So neither a
 * thousand forks of a large process nor fifty thousand mappings in one cost more than their number.
 */
#pragma once

#include "profile/profile.h"

struct mapping {
    uint64_t start, end; /* run-time addresses; `end` is outside */
    uint64_t file_offset;
    module_id module;
};

/* A zeroed one is empty. */
struct address_space {
    struct mapping_node *root;
    struct mapping_node *lines; /* over its generated code, and lasting when that is mapped anew */
    uint64_t version;           /* for caches: whoever changes a space gives it a number that no other has */

    /* The first file that was mapped, which is never unloaded. */
    module_id program;
    uint64_t program_addr, program_inode;
    uint64_t started_ns; /* by exec or fork; 0: before the recording */
    bool has_moved_text;

    /* Where the process lists the code that it generates, or NO_MODULE. */
    module_id perf_map, jitdump;
    module_id inherited_jitdump; /* holds what was there at the start, if it has begun a dump of its own */
};

/* Trims or splits what was there. A mapping of NO_MODULE only does that. */
void address_space_map(struct address_space *space, struct mapping mapping);

/* NULL if unmapped. Valid until the space changes. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t runtime_addr);

bool address_space_has_code_in(const struct address_space *space, struct mapping range);

/* The same for the lines of timed_lines.h. */
void address_space_lay_line(struct address_space *space, struct mapping line);
const struct mapping *address_space_find_line(const struct address_space *space, uint64_t runtime_addr);
bool address_space_has_lines_in(const struct address_space *space, struct mapping range);

/* The last mapping that starts at or below an address, and the first above it. Either may be NULL. */
struct neighbours {
    const struct mapping *below, *above;
};

struct neighbours address_space_neighbours(const struct address_space *space, uint64_t runtime_addr);

/* Takes constant time. */
struct address_space address_space_copy(const struct address_space *space);
void address_space_clear(struct address_space *space);
