#include "findings/finding.h"

#include "base/text.h"

static const char *own_text(struct findings *findings, const char *text)
{
    AUTO_FREE char *mended = text_escape(text ? text : "", TEXT_PLAIN);
    return string_text(&findings->strings, string_intern(&findings->strings, mended));
}

#define FINDING_KEY_BYTES KEY_THROUGH(struct finding, is_over_all_events)

/* Interned strings are equal only if their addresses are, so those can be part of the key. */
static struct finding key_of(struct findings *findings, struct finding finding)
{
    finding.subject = own_text(findings, finding.subject);
    finding.detail = own_text(findings, finding.detail);
    finding.count = 0;
    return finding;
}

void findings_add(struct findings *findings, struct finding finding)
{
    if (finding.code == FINDING_NONE)
        return;
    const struct finding key = key_of(findings, finding);
    const uint32_t id = table_intern(findings, &key, FINDING_KEY_BYTES);
    findings->items[id].count = weight_add(findings->items[id].count, finding.count);
}

const struct finding *findings_find(struct findings *findings, struct finding key)
{
    key = key_of(findings, key);
    const uint32_t id = table_find(findings, &key, FINDING_KEY_BYTES);
    return id == NO_ID ? NULL : &findings->items[id];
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

uint64_t findings_count(const struct findings *findings, enum finding_code code)
{
    uint64_t sum = 0;
    vector_each (finding, findings)
        if (finding->code == code && !finding->is_of_base)
            sum = weight_add(sum, finding->count);
    return sum;
}
