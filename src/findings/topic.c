#include "findings/topic.h"

#include "findings/wording_table.h"

enum finding_topic finding_topic(enum finding_code code)
{
    return wordings[code].topic;
}

uint64_t findings_sum(const struct findings *findings, enum finding_topic topic)
{
    uint64_t sum = 0;
    vector_each (finding, findings)
        if (finding_topic(finding->code) == topic && !finding->is_of_base)
            sum = weight_add(sum, finding->count);
    return sum;
}

bool findings_have_damage(const struct findings *findings)
{
    vector_each (finding, findings)
        if (finding_topic(finding->code) == ABOUT_DAMAGE && !finding->is_of_base)
            return true;
    return false;
}
