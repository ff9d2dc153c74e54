#include "compare/comparison.h"

#include "findings/topic.h"

static const char *flaw_of(const struct findings *findings)
{
    if (findings_have_damage(findings))
        return "is cut short or damaged";
    vector_each (finding, findings)
        if (finding->code == FINDING_INTERRUPTED || finding->code == FINDING_COMMAND_FAILED)
            return finding->code == FINDING_INTERRUPTED ? "was interrupted" : "is of a command that failed";
    return NULL;
}

const char *comparison_flaw(const struct comparison *comparison, struct arena *arena)
{
    for (int side = AFTER; side >= BEFORE; side--) {
        const char *flaw = flaw_of(&comparison->noise.sides[side].series.profile->findings);
        if (flaw)
            return arena_format(arena, "the %s %s", side == AFTER ? "profile" : "base", flaw);
    }
    return NULL;
}

const char *comparison_verdict(const struct comparison *comparison, struct arena *arena)
{
    const char *flaw = comparison_flaw(comparison, arena);
    if (flaw)
        return arena_format(arena, "%s: %s, so a part of its cost may be missing",
                            comparison->has_gate ? "The gate failed" : "There is no verdict", flaw);
    const bool grew = comparison->growths.culprits.count > 0;
    const char *start = !comparison->has_gate ? grew ? "A" : "No"
                        : grew                ? "The gate failed: a"
                                              : "The gate passed: no";
    return arena_format(arena, "%s function grew by more than %g%% of the base%s", start, comparison->percent,
                        grew                                 ? ""
                        : noise_has_runs(&comparison->noise) ? ", noise between runs aside"
                                                             : ", sampling noise aside");
}

void comparison_grounds(const struct comparison *comparison, string_vector *sentences, struct arena *arena)
{
    const struct growths *growths = &comparison->growths;
    vector_each (culprit, &growths->culprits)
        vector_push(sentences, arena_format(arena, "%s.", culprit->sentence));
    if (growths->culprits.count)
        vector_push(sentences,
                    arena_format(arena, "%s path: %s.",
                                 growths->culprits.count > 1 ? "The first one's" : "Its", growths->path));
    vector_each (remark, &growths->remarks)
        vector_push(sentences, arena_format(arena, "Note: %s.", *remark));
}

void comparison_free(struct comparison *comparison)
{
    findings_free(&comparison->differences);
    noise_free(&comparison->noise);
    growths_free(&comparison->growths);
}
