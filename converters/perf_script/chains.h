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
    bool is_user_code, only_looks_like_kernel; /* the latter by its address, with no name or module */
};

/* What frames at different addresses of one function share. */
struct written_name {
    XXH128_hash_t digest; /* the key */
    module_id module;
    function_id function;
};

/* A line that is about to be looked up. */
struct awaited_line {
    XXH128_hash_t digest;
    struct bytes text;
};

struct known_chain {
    XXH128_hash_t digest; /* the key: of its frames, or of its text */
    stack_id stack;
    uint32_t marks;
    function_id root;
};

/* Zeroed but for the importer's profile and `unnamed`, it is ready. */
struct chains {
    struct importer importer;
    enum unnamed_detail unnamed;
    TABLE(struct written_frame) frames;
    TABLE(struct written_name) names;
    TABLE(struct known_chain) known;
    VECTOR(struct awaited_line) lines;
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

/* Of the frames in hand. */
struct known_chain chains_stack(struct chains *chains);

/*
 * A shorter way for the usual chain: lines that each begin with a tab and name a module, and then a blank
 * one. Its `size` is 0 if the text begins with anything else.
 */
struct plain_chain {
    struct known_chain known;
    size_t size, line_count; /* with the blank line */
};

/* Starts to fetch what is known of it, which can come while the line before it is read. */
struct plain_chain chains_foresee(struct chains *chains, struct bytes text);

/* Completes the chain that was last foreseen. False if it is not plain after all. No frame may be in hand. */
bool chains_take_plain(struct chains *chains, struct known_chain *known);

void chains_finish(struct chains *chains);
