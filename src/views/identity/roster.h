/* The functions of one profile or of two, as the files of this folder work on them. Strings are the roster's.
 */
#pragma once

#include "views/identity/pairing.h"

/* One of a profile's functions in one of its modules. Several of these may be one function to the user. */
struct piece {
    enum side side;
    module_id module;
    function_id function; /* the key ends here */
    uint32_t depth;       /* how far its nearest line is below the function's first */
    uint32_t member;
    bool has_addresses; /* of machine code, with their lines */
};

/* A function of one side. */
struct member {
    enum side side;
    string_id name, module, file; /* the key ends here */
    uint32_t partner;             /* on the other side, or NO_ID */
    string_id qualifier;
    bool is_placeholder, is_renamed, is_qualified;
};

/* What is known of the name of a module or a file. */
struct place {
    bool is_on[SIDES];
    string_id successor; /* what the current profile calls it, if not the same; else 0 */
};

struct roster {
    const struct profile *profiles[SIDES]; /* the base may be NULL */
    struct string_table strings;
    TABLE(struct piece) pieces;
    TABLE(struct member) members;
    VECTOR(struct place) places; /* by string */
};

/* Adds the pieces and members of a side. */
void roster_enrol(struct roster *roster, enum side side);
void roster_free(struct roster *roster);

/* A location of that side must have the frame. */
uint32_t roster_member(const struct roster *roster, enum side side, module_id module, function_id function);

/* A module's base name, or "[jit]". */
const char *module_shown_name(const struct profile *profile, module_id module);

static inline const char *roster_text(const struct roster *roster, string_id id)
{
    return string_text(&roster->strings, id);
}

static inline string_id roster_successor(const struct roster *roster, string_id place)
{
    return roster->places.items[place].successor ? roster->places.items[place].successor : place;
}

static inline void roster_pair(struct roster *roster, uint32_t before, uint32_t after)
{
    roster->members.items[before].partner = after;
    roster->members.items[after].partner = before;
}
