/*
 * The call chains of perf script's text as stacks. A line or a chain that was met before costs one look-up.
 *
 * Addresses are not kept. perf prints offsets in a file in some places and versions, and run-time addresses
 * in others, and never a build id, so nothing could safely be looked up by them.
 */
#pragma once

#include "binary/binary.h"
#include "converters/perf_script/frame_line.h"
#include "profile/import.h"

/* A frame as it is written. */
struct written_frame {
    XXH128_hash_t digest; /* the key: of its line, and of any line under it */
    uint64_t address;
    struct frame frame;
    module_id module;
    location_id alone; /* with nothing inlined into it; NO_ID until that is needed */
    bool is_inlined, names_module;
};

struct known_chain {
    XXH128_hash_t digest; /* the key */
    stack_id stack;
    uint32_t marks;
};

/* Zeroed but for the importer's profile and `unnamed`, it is ready. */
struct chains {
    struct importer importer;
    enum unnamed_detail unnamed;
    TABLE(struct written_frame) frames;
    TABLE(struct known_chain) known;
    id_vector chain; /* the frames of the sample in hand, leaf first */
    size_t deepest;
    bool has_modules, has_lines; /* some frame has */
};

/* Adds a frame to the chain. False if the line is none. */
bool chains_add_frame(struct chains *chains, struct bytes line);

/* Adds a frame in the place of one that cannot be read, so that its neighbours do not seem to call each
 * other. */
void chains_add_gap(struct chains *chains);

/* Amends the chain's last frame. False if the line is not such a one. */
bool chains_add_source(struct chains *chains, struct bytes line);

static inline const struct written_frame *chains_last(const struct chains *chains)
{
    return &chains->frames.items[*vector_last(&chains->chain)];
}

struct known_chain chains_stack(struct chains *chains);

void chains_finish(struct chains *chains);
