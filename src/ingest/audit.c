#include "ingest/audit.h"

#include <inttypes.h>

static void warn(struct audit *audit, const char *sentence)
{
    vector_push(&audit->report.warnings, sentence);
}

void audit_incomplete(struct audit *audit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *sentence = string_vformat(format, arguments);
    va_end(arguments);
    warn(audit, arena_string(&audit->arena, sentence));
    audit->report.incomplete = true;
}

static const char *describe(struct audit *audit, struct position position)
{
    return arena_format(&audit->arena, "offset %" PRIu64 " (0x%" PRIx64 ")%s%s", position.offset,
                        position.offset, *position.file ? " of " : "", position.file);
}

void audit_cut(struct audit *audit, struct position position)
{
    audit_incomplete(audit,
                     "the recording is cut short (truncated) at %s, and only what lies before was read; "
                     "check that it was copied whole and that the disk was not full",
                     describe(audit, position));
}

void audit_damage(struct audit *audit, struct position position, const char *cause)
{
    audit_incomplete(audit,
                     "the recording is damaged at %s: %s; only what lies before was read, so copy or "
                     "record it again",
                     describe(audit, position), cause);
}

void audit_malformed(struct audit *audit, struct position position)
{
    if (audit->malformed++ == 0)
        audit->first_malformed = position;
}

void audit_refuse_counts(struct audit *audit)
{
    error_format(&audit->refusal,
                 "it was written by perf stat record, and holds counts but no samples; use perf record");
}

static void warn_of_count(struct audit *audit, const char *what, uint64_t count, const char *cure)
{
    if (count)
        warn(audit, arena_format(&audit->arena, "%s: %" PRIu64 "; %s", what, count, cure));
}

void audit_finish(struct audit *audit)
{
    struct recording_report *report = &audit->report;
    report->refusal = audit_has_refused(audit) ? audit->refusal.message : NULL;
    report->lost = MAX(audit->lost_records, audit->lost_totals) + audit->lost_by_hardware;
    if (audit->malformed)
        audit_incomplete(audit,
                         "the recording is damaged at %s; records that make no sense were left out: %" PRIu64
                         "; copy or record it again",
                         describe(audit, audit->first_malformed), audit->malformed);
    warn_of_count(audit, "samples or other records lost while recording", report->lost,
                  "give perf record a larger buffer (-m) or a lower rate (-F)");
    warn_of_count(audit, "records or header features of unknown kinds skipped", report->skipped,
                  "a newer perfconv may know them");
    warn_of_count(audit, "records too far out of time order to be sorted", report->out_of_order,
                  "they are counted, but samples near them may have an earlier name or map");
    warn_of_count(audit, "samples whose deferred user stack never came", audit->without_user_stack,
                  "they show kernel frames only; record with plain --call-graph fp to avoid that");
    warn_of_count(audit, "processes whose maps perf did not finish listing", audit->unfinished_map_lists,
                  "raise perf record's --proc-map-timeout");
}

void audit_free(struct audit *audit)
{
    vector_free(&audit->report.warnings);
    arena_free(&audit->arena);
}
