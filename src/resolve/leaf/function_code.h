/* What a binary's instructions and call frame information prove about its frames. Addresses are ELF ones. */
#pragma once

#include "base/table.h"
#include "resolve/machine/code_reader.h"

/* A direct call, or a jump out of a function. */
struct branch {
    uint64_t target;
    uint64_t last_byte; /* of the instruction: for a call, its return address minus one */
};

/* All that one pass over a function and its cold parts found. */
struct survey {
    uint64_t start;         /* the key */
    bool links_frame;       /* somewhere it sets the frame pointer */
    bool may_leave_by_jump; /* it has a tail call, or code that could not be read */
    bool calls_indirectly;
    VECTOR(struct branch) calls, exits;
};

struct leaf_code {
    struct code_reader *reader;
    TABLE(struct survey) surveys;
};

/* NULL for no binary, or one whose instructions cannot be read. */
struct leaf_code *leaf_code_new(struct binary *binary);
void leaf_code_free(struct leaf_code *code);

enum frame_state {
    FRAME_LINKED,    /* the frame pointer is this function's, or nothing shows that it is not */
    FRAME_CLOBBERED, /* the function keeps something else in that register, or nothing is known of it */
    FRAME_UNLINKED,  /* the frame pointer is still, or again, the caller's */
    FRAME_BARE,      /* and the link register holds the return address */
    /* Unlinked, unless the function links one anywhere: assembly may have no table, and Go's never mention
       the frame pointer. */
    FRAME_UNDESCRIBED,
};

/* Never FRAME_UNDESCRIBED. Before the instruction at that address runs. */
enum frame_state leaf_code_frame_state(struct leaf_code *code, uint64_t elf_vaddr);

/* Of the function that holds the address, or NULL. The pointer, but not its vectors' items, is valid only
 * until the next call. */
const struct survey *leaf_code_survey(struct leaf_code *code, uint64_t elf_vaddr);

/* Whether that function links a frame. */
bool leaf_code_links_frame(struct leaf_code *code, uint64_t elf_vaddr);

/* How many direct calls a function has to `target`, and the last of them. */
unsigned survey_calls_to(const struct survey *survey, uint64_t target, uint64_t *last_byte);
