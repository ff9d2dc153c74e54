/*
 * Which lines of optimized code are really in its function's script.
 *
 * V8 lists the lines of inlined functions under the script of the function that they were inlined into.
 * Baseline code inlines nothing, so its tables show which positions each function and script has. Beyond
 * those, a position is the function's own if it lies among its lines and no other script is known to have it.
 */
#pragma once

#include "base/string_table.h"

struct v8_position {
    uint32_t line, column;
    string_id function; /* or 0 for any; the key ends here */
    string_id script;   /* NO_ID if several have this position */
};

struct v8_extent {
    string_id function; /* the key */
    uint32_t last_line;
};

/* A zeroed one is empty. */
struct v8_positions {
    struct string_table strings;
    TABLE(struct v8_position) known;
    TABLE(struct v8_extent) extents;
};

struct v8_code {
    string_id function, script;
    bool is_optimized;
    uint32_t first_line, last_line;
};

/* `lines` are those of its table, the function's first one first. They are left in another order. */
struct v8_code v8_positions_code(struct v8_positions *positions, const char *code_name, const char *script,
                                 u64_vector *lines);

/* Whether the position is in the code's script. Those of code that is not optimized are, and are learnt. */
bool v8_positions_vouch(struct v8_positions *positions, struct v8_code code, uint32_t line, uint32_t column);
void v8_positions_free(struct v8_positions *positions);
