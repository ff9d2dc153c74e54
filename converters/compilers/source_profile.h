/*
 * Counts by source position, in the shape that both LLVM and gcc read: a tree for each function, with a
 * branch for each call that was inlined in the recorded build.
 */
#pragma once

#include "converters/writer.h"

struct position {
    uint32_t line; /* from the first line of its function, in 16 bits */
    uint32_t discriminator;
};

struct call_target {
    string_id name;
    uint64_t count;
};

struct counted_line {
    uint32_t instance;
    struct position position; /* the key ends here */
    uint64_t count;
    VECTOR(struct call_target) targets; /* the most called first */
};

/* A function, or one inlined call of it. */
struct instance {
    uint32_t caller;
    struct position position; /* of the call */
    string_id name;           /* the key ends here */
    uint64_t total;           /* of every byte of its code, with all that is inlined into it */
    uint64_t entries;         /* of one that was not inlined */
    id_vector lines;          /* by line, and those of one line by rising count */
    id_vector callees;        /* by position */
};

/* Its callees are the functions. */
enum { ROOT_INSTANCE = 0 };

struct source_profile {
    struct string_table names;
    TABLE(struct instance) instances;
    TABLE(struct counted_line) lines;
    bool is_measured; /* by branch records, and not estimated */
};

struct discriminator {
    uint32_t block;  /* what the compiler looks a position up by */
    uint32_t copies; /* how many times the code stands for itself, as in an unrolled loop */
};

/* What differs between compilers. */
struct dialect {
    /* How much of a symbol is the function's name, without what marks a clone or a part. */
    size_t (*name_length)(const char *symbol);
    struct discriminator (*read_discriminator)(uint32_t encoded);
    bool needs_discriminators; /* which it writes only when asked to */
};

/* Fills a zeroed one, which is to be freed either way. What the user could do better goes to the notes. */
MUST_CHECK bool source_profile_build(const struct write_request *request, const struct dialect *dialect,
                                     struct source_profile *profile, struct error *error);
void source_profile_free(struct source_profile *profile);

/* The id of the instance with that key, which is added to its caller if there is none. */
uint32_t source_profile_add(struct source_profile *profile, struct instance instance);
