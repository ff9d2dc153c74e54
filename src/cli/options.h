/* What the user asked for. Strings borrow from the arguments or live in `arena`. */
#pragma once

#include "binary/demangle/demangle.h"
#include "binary/find/search.h"
#include "converters/writer.h"
#include "profile/filter.h"

struct target {
    const char *path;
    const struct writer *writer;
    bool gzip, in_place;
};

/* Percentages are negative when the gate is not wanted. */
struct gates {
    bool strict;
    double min_symbolized_percent, fail_above_percent;
};

struct options {
    enum { ACTION_CONVERT, ACTION_HELP, ACTION_VERSION } action;
    string_vector inputs;
    const char *base;
    bool normalize;
    VECTOR(struct target) targets;
    const char *format, *summary_path;

    struct read_options read;
    struct search_options search;
    bool no_inline, no_leaf_caller;
    enum name_style names;
    struct filter filter;

    const char *event;
    struct view view; /* but for its metrics, which only the profile can settle */
    struct report_options report;
    uint64_t resolution_ns;
    bool timestamps;

    struct gates gates;
    unsigned jobs;
    bool quiet, verbose;
    struct arena arena;
};

struct options options_default(void);
void options_free(struct options *options);

/* An error here is wrong usage. */
MUST_CHECK bool options_parse(struct options *options, int count, char **arguments, struct error *error);
