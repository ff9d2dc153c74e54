#include "views/quality/fold.h"

#include "findings/topic.h"
#include "findings/wording.h"

bool finding_is_alarm(enum finding_code code)
{
    return finding_topic(code) == ABOUT_DAMAGE || finding_topic(code) == ABOUT_LOSS ||
           code == FINDING_COMMAND_FAILED;
}

void findings_fold(const struct findings *findings, string_vector *sentences, struct arena *arena)
{
    struct findings alarms = {0}, others = {0};
    vector_each (finding, findings)
        findings_add(finding_is_alarm(finding->code) ? &alarms : &others, *finding);
    findings_warnings(&alarms, sentences, arena);
    const size_t kept = sentences->count + 1;
    findings_warnings(&others, sentences, arena);
    if (sentences->count > kept) {
        const size_t rest = sentences->count - kept;
        sentences->count = kept;
        vector_push(sentences, rest == 1 ? "1 more warning; -v prints it"
                                         : arena_format(arena, "%zu more warnings; -v prints them", rest));
    }
    findings_free(&alarms);
    findings_free(&others);
}
