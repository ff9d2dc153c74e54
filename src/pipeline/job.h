/* One whole conversion, as its user describes it. It borrows its strings. */
#pragma once

#include "base/progress.h"
#include "base/text.h"
#include "binary/binary.h"
#include "binary/demangle/demangle.h"
#include "converters/writer.h"
#include "profile/filter.h"
#include "profile/hide.h"

struct target {
    const char *path;
    const struct writer *writer;
    bool gzip, in_place;
    struct terminal terminal;
};

/* Percentages are negative when the gate is not wanted. */
struct gates {
    bool strict;
    double min_symbolized_percent, fail_above_percent;
};

struct job {
    string_vector inputs; /* "-" is standard input */
    struct {
        const char *name;                /* for messages; NULL: "standard input" */
        const char *command;             /* what was recorded, if the recording knows only its pid */
        const char *cure_for_no_samples; /* NULL: the usual one */
        bool may_be_empty;               /* it is one run of several, or one side of a comparison */
    } piped;
    string_vector bases; /* each a run or more. With none and `has_base_time`, the base is the inputs again */
    struct read_options base_time; /* only its time range counts */
    bool has_base_time, records_base, normalize;
    VECTOR(struct target) targets;
    const char *summary_path;
    const char *recording_path; /* where the recorder keeps its stream, or NULL */

    struct read_options read; /* but for which times to keep, which follows from the targets */
    struct search_options search;
    bool no_inline, no_leaf_caller, keeps_arguments;
    enum name_style names;
    enum unnamed_detail unnamed;
    label_pairs labels;
    struct filter filter;
    struct hiding hiding;

    const char *event;
    struct view view; /* but for its metric, which only the profile can settle */
    struct report_options report;
    uint64_t resolution_ns;
    bool browses; /* after the outputs are written, so it needs none */
    bool timestamps, embeds_source, embeds_code;
    string_vector source_dirs;
    const char *program; /* which binary a compiler's profile is for, or NULL */

    struct gates gates;
    bool validates; /* checks every profile after every stage */
};

static inline bool job_compares(const struct job *job)
{
    return job->bases.count || job->has_base_time || job->records_base;
}

/* The files of the base; none if it is recorded. */
static inline const string_vector *job_base_paths(const struct job *job)
{
    return job->has_base_time && !job->bases.count ? &job->inputs : &job->bases;
}

/* How often both sides together read this path. */
static inline size_t job_readings_of(const struct job *job, const char *path)
{
    size_t count = 0;
    vector_each (input, &job->inputs)
        count += text_equal(*input, path);
    vector_each (base, job_base_paths(job))
        count += text_equal(*base, path);
    return count;
}

/* Its input is being recorded, and cannot be had again. */
static inline bool job_records(const struct job *job)
{
    return job->piped.name;
}

/* What a job is run with. */
struct workshop {
    struct workers *workers;
    struct progress *progress;
    /* Told of each file that must go if the program ends early, and then NULL when none must. May be NULL. */
    void (*guard_file)(const char *path);
};
