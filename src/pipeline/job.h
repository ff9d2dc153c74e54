/* One whole conversion, as its user describes it. It borrows its strings. */
#pragma once

#include "base/progress.h"
#include "binary/binary.h"
#include "binary/demangle/demangle.h"
#include "converters/writer.h"
#include "profile/filter.h"

struct target {
    const char *path;
    const struct writer *writer;
    bool gzip, in_place;
    unsigned columns; /* these two as in a write_request */
    bool colour;
};

/* Percentages are negative when the gate is not wanted. */
struct gates {
    bool strict;
    double min_symbolized_percent, fail_above_percent;
};

struct job {
    string_vector inputs; /* "-" is standard input */
    const char *base;
    bool normalize;
    VECTOR(struct target) targets;
    const char *summary_path;

    struct read_options read; /* but for `keep_times`, which follows from the targets */
    struct search_options search;
    bool no_inline, no_leaf_caller;
    enum name_style names;
    enum unnamed_detail unnamed;
    label_pairs labels;
    struct filter filter;

    const char *event;
    struct view view; /* but for its metric, which only the profile can settle */
    struct report_options report;
    uint64_t resolution_ns;
    bool timestamps;

    struct gates gates;
    bool validates; /* checks every profile after every stage */
};

/* What a job is run with. */
struct workshop {
    struct workers *workers;
    struct progress *progress;
    /* Told of each file that must go if the program ends early, and then NULL when none must. May be NULL. */
    void (*guard_file)(const char *path);
};
