#include "converters/pprof/read/sentences.h"

#include <ctype.h>

#include "base/text.h"
#include "converters/pprof/comment_syntax.h"

/* What follows `words` in the text, or NULL. */
static const char *after(const char *text, const char *words)
{
    const char *at = strstr(text, words);
    return at ? at + strlen(words) : NULL;
}

/* Such as "libc.so.6 (12), app (3) and others; build that code ...". What it does not list is left to a
 * counter. */
static void parse_places(const char *list, struct findings *found)
{
    const enum finding_code code =
        strstr(list, "; unwinding needs") ? FINDING_BROKEN_UNWINDING : FINDING_BROKEN_CHAIN;
    for (const char *name = list, *at = list; (at = strstr(at, " ("));) {
        const char *end = at + 2 + strspn(at + 2, "0123456789");
        if (end > at + 2 && *end == ')') {
            AUTO_FREE char *subject = string_copy(name, (size_t)(at - name));
            findings_add(found, (struct finding){
                                    .code = code, .subject = subject, .count = comment_parse_number(at + 2)});
            if (!text_starts_with(end, "), "))
                return;
            name = end + strlen("), ");
        }
        at = end;
    }
}

/* Those that begin like "12 stacks (0.3%)". */
static bool parse_stacks(const char *sentence, struct findings *found)
{
    struct finding finding = {.count = comment_parse_number(sentence)};
    const char *copy = after(sentence, "%) truncated where the "),
               *places = after(sentence, "%) broken off in ");
    if (places) {
        parse_places(places, found);
    } else if (copy) {
        finding.code = FINDING_TRUNCATED_COPY;
        finding.size = comment_parse_number(copy);
    } else if (after(sentence, "%) truncated at the kernel's")) {
        finding.code = FINDING_TRUNCATED_CHAIN;
    } else if (after(sentence, "%) may lack the caller")) {
        finding.code = after(sentence, "--user-regs") ? FINDING_CALLER_UNSAMPLED : FINDING_CALLER_UNPROVEN;
    }
    findings_add(found, finding);
    return places || finding.code;
}

void sentence_parse(const char *sentence, struct findings *found)
{
    static const struct {
        const char *opening;
        enum finding_code code;
    } counted[] = {
        {"samples or other records lost while recording: ", FINDING_LOST},
        {"records or header features of unknown kinds skipped: ", FINDING_UNKNOWN_RECORDS},

        {"records too far out of time order to be sorted: ", FINDING_OUT_OF_ORDER},
        {"samples whose deferred user stack never came: ", FINDING_USER_STACK_MISSING},
        {"processes whose maps perf did not finish listing: ", FINDING_MAPS_UNFINISHED},
    };
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        if (text_starts_with(sentence, counted[i].opening)) {
            findings_add(
                found, (struct finding){.code = counted[i].code,
                                        .count = comment_parse_number(after(sentence, counted[i].opening))});
            return;
        }
    }
    const bool has_count = isdigit((unsigned char)*sentence);
    if (has_count && parse_stacks(sentence, found))
        return;
    const bool is_damage =
        text_starts_with(sentence, "the recording ") || text_starts_with(sentence, "files before ");
    const bool is_of_some = has_count || strpbrk(sentence, "/%");
    findings_add(found, (struct finding){.code = is_damage    ? FINDING_INCOMPLETE
                                                 : is_of_some ? FINDING_QUOTED_OF_SOME
                                                              : FINDING_QUOTED,
                                         .detail = sentence});
}
