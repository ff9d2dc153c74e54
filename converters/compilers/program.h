/* The one binary that a compiler's profile is for, and the samples that fell in it. */
#pragma once

#include "converters/writer.h"

struct hit {
    uint64_t offset;
    uint64_t caller_offset; /* within the call, if the stack shows one in the same binary; else NO_OFFSET */
    double samples;         /* of the mean weight */
};

struct program {
    module_id module;
    const char *path;
    uint64_t samples;
    VECTOR(struct hit) hits;
    VECTOR(struct passage) passages;
};

/* Fills a zeroed one, which is to be freed either way. Copies of one build count as one binary. */
MUST_CHECK bool program_choose(const struct write_request *request, struct program *program,
                               struct error *error);
void program_free(struct program *program);
