/* Counts what goes wrong while a recording is read, and words it for the report at the end. */
#pragma once

#include "base/arena.h"
#include "ingest/recording.h"

/* Where a record lies. Inside compressed data, that is where the compressed record does. */
struct position {
    const char *file; /* "" but in a directory */
    uint64_t offset;
};

/* A zeroed one is empty. */
struct tally {
    struct recording_report report;
    uint64_t lost_records;     /* as the kernel told whenever a buffer had been full */
    uint64_t lost_totals;      /* the same losses, as perf summed them at exit */
    uint64_t lost_by_hardware; /* further ones */
    uint64_t malformed;
    struct position first_malformed;
    uint64_t without_user_stack, unfinished_map_lists;
    struct error refusal;
    struct arena arena;
};

/* Each of these marks the recording as incomplete. */
PRINTF_LIKE(2) void tally_incomplete(struct tally *tally, const char *format, ...);
void tally_cut(struct tally *tally, struct position position);
void tally_damage(struct tally *tally, struct position position, const char *cause);
void tally_malformed(struct tally *tally, struct position position);

void tally_refuse_counts(struct tally *tally);

static inline bool tally_has_refused(const struct tally *tally)
{
    return tally->refusal.message[0];
}

/* Completes the report. */
void tally_finish(struct tally *tally);
void tally_free(struct tally *tally);
