#include "views/quality/fold.h"

#include "base/text.h"
#include "findings/topic.h"
#include "findings/wording.h"

bool finding_is_alarm(enum finding_code code)
{
    return finding_topic(code) == ABOUT_DAMAGE || finding_topic(code) == ABOUT_LOSS ||
           code == FINDING_COMMAND_FAILED;
}

static bool is_weighty(const struct finding *finding)
{
    return finding->code != FINDING_CALLER_INJECTED && finding->count >= finding->whole / 10;
}

/* The table above it then looks sound, but has none of the user's own functions. */
static bool is_of_runtime(const struct finding *finding)
{
    return finding->code == FINDING_PYTHON_TOO_OLD || finding->code == FINDING_PYTHON_UNNAMED ||
           finding->code == FINDING_RUST_WITHOUT_DEBUG_INFO ||
           (finding->code == FINDING_UNNAMED_CODE && text_ends_with(finding->subject, ".map"));
}

static size_t count_sentences(const struct findings *findings, struct arena *arena)
{
    AUTO_FREE string_vector sentences = {0};
    findings_warnings(findings, &sentences, arena);
    return sentences.count;
}

void findings_fold(const struct findings *findings, string_vector *sentences, struct arena *arena)
{
    AUTO(findings_free) struct findings told = {0}, folded = {0};
    bool has_lead = false;
    vector_each (finding, findings) {
        const bool leads =
            (!has_lead || is_of_runtime(finding)) && !finding_is_alarm(finding->code) && is_weighty(finding);
        findings_add(leads || finding_is_alarm(finding->code) ? &told : &folded, *finding);
        has_lead |= leads;
    }
    findings_warnings(&told, sentences, arena);
    const size_t rest = count_sentences(&folded, arena);
    if (rest)
        vector_push(sentences,
                    arena_format(arena, "%zu %s warning%s; -v prints %s", rest, has_lead ? "more" : "lesser",
                                 rest == 1 ? "" : "s", rest == 1 ? "it" : "them"));
}
