#include "cli/summary.h"

#include "cli/message.h"
#include "findings/wording.h"
#include "views/quality/digest.h"
#include "views/quality/fold.h"

enum { WARNINGS_LISTED = 15 };

static void print_warnings(const struct findings *findings, size_t most, struct arena *arena)
{
    AUTO_FREE string_vector warnings = {0};
    findings_warnings(findings, &warnings, arena);
    for (size_t i = 0; i < MIN(warnings.count, most); i++)
        message("%s", warnings.items[i]);
    if (warnings.count > most)
        message("%zu more warnings; -v prints them", warnings.count - most);
}

static void print_folded(const struct outcome *outcome, struct arena *arena)
{
    AUTO(findings_free) struct findings digest = outcome_digest(outcome, outcome->notes.count, arena);
    AUTO_FREE string_vector sentences = {0};
    findings_fold(&digest, &sentences, arena);
    vector_each (sentence, &sentences)
        message("%s", *sentence);
}

static void print_listed(const struct outcome *outcome, bool verbose, struct arena *arena)
{
    AUTO(findings_free) struct findings digest = {0};
    digest_findings(
        (struct digest_request){outcome_series(outcome), &outcome->coverage, &outcome->findings, verbose},
        &digest, arena);
    print_warnings(&digest, verbose ? SIZE_MAX : WARNINGS_LISTED, arena);
    print_warnings(&outcome->notes, SIZE_MAX, arena);
}

void summary_print(const struct outcome *outcome, enum summary_length length)
{
    AUTO(arena_free) struct arena arena = {0};
    message("%s", outcome_headline(outcome, &arena));
    if (length == SUMMARY_FOLDED)
        print_folded(outcome, &arena);
    else
        print_listed(outcome, length == SUMMARY_VERBOSE, &arena);
}
