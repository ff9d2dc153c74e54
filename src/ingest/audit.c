#include "ingest/audit.h"

#include <inttypes.h>

static void warn(struct tally *tally, const char *sentence)
{
    vector_push(&tally->report.warnings, sentence);
}

void tally_incomplete(struct tally *tally, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *sentence = string_vformat(format, arguments);
    va_end(arguments);
    warn(tally, arena_string(&tally->arena, sentence));
    tally->report.incomplete = true;
}

static const char *describe(struct tally *tally, struct position position)
{
    return arena_format(&tally->arena, "offset %" PRIu64 " (0x%" PRIx64 ")%s%s", position.offset,
                        position.offset, *position.file ? " of " : "", position.file);
}

void tally_cut(struct tally *tally, struct position position)
{
    tally_incomplete(tally,
                     "the recording is cut short (truncated) at %s, and only what lies before was read; "
                     "check that it was copied whole and that the disk was not full",
                     describe(tally, position));
}

void tally_damage(struct tally *tally, struct position position, const char *cause)
{
    tally_incomplete(tally,
                     "the recording is damaged at %s: %s; only what lies before was read, so copy or "
                     "record it again",
                     describe(tally, position), cause);
}

void tally_malformed(struct tally *tally, struct position position)
{
    if (tally->malformed++ == 0)
        tally->first_malformed = position;
}

void tally_refuse_counts(struct tally *tally)
{
    error_format(&tally->refusal,
                 "it was written by perf stat record, and holds counts but no samples; use perf record");
}

static void warn_of_count(struct tally *tally, const char *what, uint64_t count, const char *cure)
{
    if (count)
        warn(tally, arena_format(&tally->arena, "%s: %" PRIu64 "; %s", what, count, cure));
}

void tally_finish(struct tally *tally)
{
    struct recording_report *report = &tally->report;
    report->refusal = tally_has_refused(tally) ? tally->refusal.message : NULL;
    report->lost = MAX(tally->lost_records, tally->lost_totals) + tally->lost_by_hardware;
    if (tally->malformed)
        tally_incomplete(tally,
                         "the recording is damaged at %s; records that make no sense were left out: %" PRIu64
                         "; copy or record it again",
                         describe(tally, tally->first_malformed), tally->malformed);
    warn_of_count(tally, "samples or other records lost while recording", report->lost,
                  "give perf record a larger buffer (-m) or a lower rate (-F)");
    warn_of_count(tally, "records or header features of unknown kinds skipped", report->skipped,
                  "a newer perfconv may know them");
    warn_of_count(tally, "records too far out of time order to be sorted", report->out_of_order,
                  "they are counted, but samples near them may have an earlier name or map");
    warn_of_count(tally, "samples whose deferred user stack never came", tally->without_user_stack,
                  "they show kernel frames only; record with plain --call-graph fp to avoid that");
    warn_of_count(tally, "processes whose maps perf did not finish listing", tally->unfinished_map_lists,
                  "raise perf record's --proc-map-timeout");
}

void tally_free(struct tally *tally)
{
    vector_free(&tally->report.warnings);
    arena_free(&tally->arena);
}
