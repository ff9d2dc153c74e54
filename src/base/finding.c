#include "base/finding.h"

#include "base/text.h"

static const char *own_text(struct findings *findings, const char *text)
{
    AUTO_FREE char *mended = text_escape(text ? text : "", TEXT_PLAIN);
    return string_text(&findings->strings, string_intern(&findings->strings, mended));
}

void findings_add(struct findings *findings, struct finding finding)
{
    if (finding.code == FINDING_NONE)
        return;
    /* Interned strings are equal only if their addresses are, so those can be part of the key. */
    struct finding key = finding;
    key.subject = own_text(findings, finding.subject);
    key.detail = own_text(findings, finding.detail);
    key.count = 0;
    const uint32_t id = table_intern(findings, &key, KEY_THROUGH(struct finding, is_over_all_events));
    findings->items[id].count = weight_add(findings->items[id].count, finding.count);
}

void findings_add_all(struct findings *findings, const struct findings *more)
{
    vector_each (finding, more)
        findings_add(findings, *finding);
}

void findings_free(struct findings *findings)
{
    table_free(findings);
    string_table_free(&findings->strings);
}

uint64_t findings_sum(const struct findings *findings, enum finding_code first, enum finding_code last,
                      bool of_base)
{
    uint64_t sum = 0;
    vector_each (finding, findings)
        if (finding->code >= first && finding->code <= last && finding->is_of_base == of_base)
            sum = weight_add(sum, finding->count);
    return sum;
}

bool findings_have_damage(const struct findings *findings, bool of_base)
{
    vector_each (finding, findings)
        if (finding_is_damage(finding->code) && finding->is_of_base == of_base)
            return true;
    return false;
}
