/* Gives functions the names that the user asked for, whichever kind of input they came from. */
#pragma once

#include "binary/demangle/demangle.h"
#include "compare/jit/jit_names.h"

struct naming {
    bool adopts; /* another tool's names first become those that we would have given */
    enum name_style style;
    const struct jit_names *jit; /* NULL: generated code keeps its names */
};

/* A `rename` for the rules of a copy, whose context is a `struct naming`. */
struct function names_restyle(const void *naming, struct profile *profile, struct function function);
