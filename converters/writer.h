/* The interface of an output format. A new format is one file with a `struct writer`, and a row in writers.c.
 */
#pragma once

#include "base/build_id.h"
#include "compare/comparison.h"
#include "io/output.h"
#include "profile/machine_code.h"
#include "views/costs/breakdown.h"
#include "views/costs/source_text.h"
#include "views/quality/coverage.h"
#include "views/timeline/slices.h"

struct report_options {
    enum { SORT_AS_SUITS, SORT_TOTAL, SORT_SELF } sort;
    size_t top; /* 0: the format's default */
    bool callers, tree;
    const char *parent, *source, *disassemble; /* valid extended regular expressions, or NULL */
    struct breakdown breakdown;
};

/* All zero when the output is not one. */
struct terminal {
    unsigned columns, lines;
    bool colour;
    bool has_summary; /* the summary follows on the same screen, with its warnings folded */
};

/* The binary that the user wants a compiler's profile for. */
struct named_program {
    const char *path;         /* NULL: none was named */
    struct build_id build_id; /* of the file at that path, if there is one */
};

struct write_request {
    const struct profile *profile;
    struct view view;
    /* The metric that the view's is compared with. Its profile may have others and lack this one. */
    struct series base;
    const struct lens *lens; /* on the profile; only the terminal has one, for the report's tables */
    uint32_t runs;           /* that the profile is the sum of; a base is scaled to as many */
    /* Of what is shown; these three only for a writer that `shows_findings`. */
    const struct findings *findings;
    const struct coverage *coverage;
    const string_vector *cautions; /* a sentence for each finding that changes the meaning of the figures */
    struct report_options report;
    uint64_t resolution_ns;
    bool timestamps; /* pprof keeps each sample's time */
    const struct comparison *comparison;
    const struct source_search *sources;
    bool embeds_source, embeds_code;
    const struct code_source *code;
    struct named_program program;
    struct terminal terminal;
    struct workers *workers;
    struct findings *notes; /* for what the user should know about this output */
};

static inline struct series request_series(const struct write_request *request)
{
    return (struct series){request->profile, request->view.metric, request->lens};
}

/* The base profile if the view's metric is compared, else NULL. */
static inline const struct profile *request_base(const struct write_request *request)
{
    return series_exists(request->base) ? request->base.profile : NULL;
}

struct writer {
    const char *name;
    struct {
        const char *text;
        bool gzip;
    } suffixes[4];   /* the longest match among all writers wins; with none, the first says whether to gzip */
    bool binary;     /* unfit for a terminal */
    bool uses_times; /* has the readers keep samples, calls and losses */
    enum { NO_ACTIVITY, ACTIVITY_ON_TERMINAL, ALWAYS_ACTIVITY } uses_activity;
    bool one_metric; /* shows the view's metric alone */
    bool compares;   /* can show a base profile */
    bool shows_findings;
    bool is_for_compiler; /* has the readers keep branch records, and needs every sample where it fell */
    /* Fails only when the profile cannot be put in this format; the output keeps its own errors. */
    bool (*write)(const struct write_request *request, struct output *output, struct error *error);
};

/* Every format, ending with NULL. */
extern const struct writer *const writers[];
