/*
 * The findings of an archive.
 *
 * Samples carry their marks, and comments the other findings. More comments restate them all as counts and
 * sentences, for people and for perfconv 0.1.0. Those are all that its own archives have, and they stand in
 * for the marks once another tool has rewritten the file.
 */
#pragma once

#include "converters/pprof/comment_syntax.h"
#include "views/quality/shown_findings.h"

/* Zeroed but for the profiles, of which the base may be NULL, it is ready. */
struct findings_to_archive {
    const struct profile *profile, *base;
    struct findings held, of_marks, shown;
};

/* Takes a `struct findings_to_archive`. It reads every stack, and so is made to be a task. */
void archived_findings_gather(void *findings);

/* Frees what was gathered. */
void archived_findings_write(struct comment_list *list, struct findings_to_archive *gathered);

/* A zeroed one is ready to be read into. */
struct archived_findings {
    struct findings of_base;
    struct findings of_marks; /* what the marks of all samples should add up to */
    struct findings of_sentences;
    uint64_t counters[FINDING_COUNTERS];
    size_t sentences;
    bool has_data; /* and not only sentences */
    bool is_incomplete;
    bool samples_have_marks;                /* for the reader of samples to set */
    uint32_t truncated_marks, broken_marks; /* to infer from the root of a stack */
};

/* Takes in a comment of ours, whatever its keyword. */
void archived_findings_read(struct archived_findings *archived, struct profile *profile,
                            const char *const *fields);

/* Between the last comment and the first sample. */
void archived_findings_settle(struct archived_findings *archived, struct profile *profile);

/* The marks that an archive without any implies for a stack of this root and depth. */
uint32_t archived_findings_infer(const struct archived_findings *archived, const struct location *root,
                                 size_t depth);

/* After the last sample: gives the profile the counts that no mark accounts for. */
void archived_findings_finish(const struct archived_findings *archived, struct profile *profile);
void archived_findings_free(struct archived_findings *archived);
