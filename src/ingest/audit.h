/* Counts what goes wrong while a recording is read, for the report at the end. */
#pragma once

#include "base/error.h"
#include "ingest/report.h"

/* Where a record lies. Inside compressed data, that is where the compressed record does. */
struct position {
    const char *file; /* "" but in a directory */
    uint64_t offset;
};

/* A zeroed one is empty. */
struct audit {
    struct recording_report report;
    uint64_t lost_records;     /* as the kernel told whenever a buffer had been full */
    uint64_t lost_totals;      /* the same losses, as perf summed them at exit */
    uint64_t lost_by_hardware; /* further ones */
    uint64_t skipped;          /* records of unknown kinds */
    uint64_t out_of_order;     /* records that came too late to be sorted into place */
    uint64_t malformed;
    struct position first_malformed;
    uint64_t unfinished_map_lists;
    struct error refusal;
};

void audit_note(struct audit *audit, struct finding finding);
void audit_cut(struct audit *audit, struct position position);
void audit_damage(struct audit *audit, struct position position, const char *cause);
void audit_malformed(struct audit *audit, struct position position);

void audit_refuse_counts(struct audit *audit);

static inline bool audit_has_refused(const struct audit *audit)
{
    return audit->refusal.message[0];
}

/* Completes the report. */
void audit_finish(struct audit *audit);
void audit_free(struct audit *audit);
