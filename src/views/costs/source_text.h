/* The text of source files, found by the paths in a profile. Those are untrusted, and may be of another
 * machine. */
#pragma once

#include "views/tree/captions.h"

struct source_search {
    string_vector directories; /* where a tree that has moved may be */
    int64_t recorded_ns;       /* since 1970, a time by which the inputs had been written; 0: unknown */
};

struct source_file {
    char_vector text;
    string_vector lines; /* into `text`; line 1 is the first. Empty if the file could not be read */
    size_t searches;     /* for a function that is not at its line */
};

/* Zero but for the first three fields, it is ready. Each file is read once. */
struct sources {
    const struct source_search *search;
    const struct profile *profile;
    struct findings *notes; /* learn of files that are missing or seem changed */
    struct string_table paths;
    VECTOR(struct source_file *) files; /* the one with path id N is at N - 1 */
    struct string_table modules;
    VECTOR(int64_t) built_ns; /* by those names: the latest time at which it can have been built */
};

/* The file of a function, given its caption without --lines and the last line that has any cost. */
const struct source_file *sources_find(struct sources *sources, const struct caption *function,
                                       uint32_t last_line);
void sources_free(struct sources *sources);

/* A line without tabs, which the caller frees; "" if the file has no such line. */
char *source_line(const struct source_file *file, uint32_t line);
