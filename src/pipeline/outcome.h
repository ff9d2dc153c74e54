/* What a job has come to. Its stages fill it in turn, starting from zero. */
#pragma once

#include "base/error.h"
#include "pipeline/job.h"
#include "views/quality/coverage.h"

typedef VECTOR(struct profile *) profile_vector;

struct outcome {
    struct profile *profile;
    struct profile *base;           /* NULL unless there is a comparison */
    struct profile *unfiltered;     /* of a job that records, once a filter has replaced it; else NULL */
    bool has_archive;               /* some input was not a recording */
    profile_vector recorded[SIDES]; /* runs made beforehand, which `load` takes in the place of inputs */
    uint32_t runs[SIDES];
    struct view view;
    struct comparison comparison;
    struct findings base_findings;
    struct findings findings; /* of the samples shown, and then the base's */
    struct findings notes;    /* about this run alone, which an archive does not keep */
    struct coverage coverage;
    string_vector failed_gates; /* sentences */
    struct arena arena;
};

static inline struct series outcome_series(const struct outcome *outcome)
{
    return (struct series){outcome->profile, outcome->view.metric};
}

/* If the job asks for it. Like an assertion, it ends the program if it fails. Either profile may be NULL. */
void job_validate(const struct job *job, const struct profile *profile, const struct profile *base);

/* Such as "cpu-clock: 1.50 s, 1500 samples, 99.9% named". */
const char *outcome_headline(const struct outcome *outcome, struct arena *arena);

/* The findings that people are told of, and so many of the notes. The caller frees the result. */
struct findings outcome_digest(const struct outcome *outcome, size_t note_count, struct arena *arena);

void outcome_free(struct outcome *outcome);
