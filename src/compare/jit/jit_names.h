/*
 * Names for generated code that stay the same from run to run, for merging and comparing.
 *
 * V8's lose their tier and their position. An anonymous function has nothing but its position, so it takes
 * that of the function in an earlier input that it lines up with. Java's lose the addresses of their hidden
 * classes.
 */
#pragma once

#include "compare/jit/v8_name.h"
#include "profile/profile.h"

typedef VECTOR(struct v8_name) v8_name_vector;

struct known_script {
    string_id path;           /* the key */
    v8_name_vector functions; /* by position */
    size_t last_input;        /* that had it */
    uint32_t namesake;        /* the script before it with its base name, or NO_ID */
};

struct jit_renaming {
    string_id from; /* the key */
    string_id to;
};

/* A zeroed one has seen no input. */
struct jit_names {
    struct string_table strings;
    TABLE(struct known_script) scripts;
    TABLE(struct jit_renaming) renamings; /* for the input in hand */
    id_vector last_of_base_name;          /* by string: a script, plus one */
    size_t inputs;
};

void jit_names_turn_to(struct jit_names *names, const struct profile *input);

/* The lasting name of a function of that input, or NULL if it is the same. */
const char *jit_names_find(const struct jit_names *names, const char *name);
void jit_names_free(struct jit_names *names);
