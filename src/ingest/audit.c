#include "ingest/audit.h"

void audit_note(struct audit *audit, struct finding finding)
{
    findings_add(&audit->report.findings, finding);
}

void audit_cut(struct audit *audit, struct position position)
{
    audit_note(audit, (struct finding){
                          .code = FINDING_CUT_SHORT, .subject = position.file, .size = position.offset});
}

void audit_damage(struct audit *audit, struct position position, const char *cause)
{
    audit_note(audit, (struct finding){.code = FINDING_DAMAGED,
                                       .subject = position.file,
                                       .detail = cause,
                                       .size = position.offset});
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

void audit_finish(struct audit *audit)
{
    audit->report.refusal = audit_has_refused(audit) ? audit->refusal.message : NULL;
    const struct finding counted[] = {
        {.code = FINDING_MALFORMED_RECORDS,
         .subject = audit->first_malformed.file,
         .size = audit->first_malformed.offset,
         .count = audit->malformed},
        {.code = FINDING_LOST,
         .count = weight_add(MAX(audit->lost_records, audit->lost_totals), audit->lost_by_hardware)},
        {.code = FINDING_UNKNOWN_RECORDS, .count = audit->skipped},
        {.code = FINDING_OUT_OF_ORDER, .count = audit->out_of_order},
        {.code = FINDING_MAPS_UNFINISHED, .count = audit->unfinished_map_lists},
    };
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        if (counted[i].count)
            audit_note(audit, counted[i]);
}

void audit_free(struct audit *audit)
{
    findings_free(&audit->report.findings);
}
