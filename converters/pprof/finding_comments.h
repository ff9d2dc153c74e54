/*
 * The findings of an archive.
 *
 * Samples carry their marks, and comments the other findings, with sums that stand in for the marks once
 * another tool has rewritten the file. More comments restate them all as counts and sentences, for people.
 * Archives of perfconv 0.1.0 have only those: the counts are kept, and the sentences quoted.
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
    struct findings quoted;
    uint64_t counters[FINDING_COUNTERS];
    size_t sentences;
    bool has_data; /* and not only sentences */
    bool is_incomplete;
    bool samples_have_marks; /* for the reader of samples to set */
};

/* Takes in a comment of ours, whatever its keyword. */
void archived_findings_read(struct archived_findings *archived, struct profile *profile,
                            const char *const *fields);

/* Between the last comment and the first sample. */
void archived_findings_settle(const struct archived_findings *archived, struct profile *profile);

/* After the last sample: gives the profile the counts that no mark accounts for. */
void archived_findings_finish(const struct archived_findings *archived, struct profile *profile);
void archived_findings_free(struct archived_findings *archived);
