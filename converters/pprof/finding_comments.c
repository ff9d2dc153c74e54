#include "converters/pprof/finding_comments.h"

#include "base/text.h"
#include "findings/wording.h"

enum { MAX_SENTENCES = 1000 };

static void write_finding(struct comment_list *list, const char *keyword, const struct profile *profile,
                          struct finding finding)
{
    const struct module *module = &profile->modules.items[finding.module];
    const char *side = finding.is_of_base ? "base" : "";
    finding.is_of_base = false;
    ADD_COMMENT(list, keyword, finding_code_name(finding.code), finding.subject, finding.detail,
                comment_number(list, finding.size), comment_number(list, finding.count),
                profile_text(profile, module->path), profile_text(profile, module->build_id),
                comment_number(list, (uint32_t)finding.pid), comment_number(list, (uint32_t)finding.tid),
                side, finding_is_of_stacks(finding.code) ? "" : finding_sentence(&finding, &list->arena));
}

static void restate(struct comment_list *list, const struct findings *shown)
{
    for (const struct finding_counter *counter = finding_counters;
         counter < finding_counters + FINDING_COUNTERS; counter++) {
        const uint64_t count = findings_sum(shown, counter->topic);
        if (count)
            ADD_COMMENT(list, counter->name, comment_number(list, count));
    }
    if (findings_have_damage(shown))
        ADD_COMMENT(list, "incomplete");
    AUTO_FREE string_vector sentences = {0};
    findings_warnings(shown, &sentences, &list->arena);
    vector_each (sentence, &sentences)
        ADD_COMMENT(list, "warning", *sentence);
}

void archived_findings_gather(void *findings)
{
    struct findings_to_archive *gathered = findings;
    const struct series all = {gathered->profile, NO_ID};
    findings_held(all, &gathered->held);
    findings_of_marks(all, &gathered->of_marks);
    findings_tell(all, &gathered->held, &gathered->of_marks, &gathered->shown);
    if (gathered->base)
        findings_shown((struct series){gathered->base, NO_ID}, true, &gathered->shown);
}

void archived_findings_write(struct comment_list *list, struct findings_to_archive *gathered)
{
    restate(list, &gathered->shown);
    vector_each (finding, &gathered->held)
        write_finding(list, "finding", gathered->profile, *finding);
    vector_each (finding, &gathered->of_marks)
        write_finding(list, "marked", gathered->profile, *finding);
    vector_each (finding, &gathered->shown)
        if (finding->is_of_base && !finding_is_of_stacks(finding->code))
            write_finding(list, "finding", gathered->base, *finding);
    findings_free(&gathered->held);
    findings_free(&gathered->of_marks);
    findings_free(&gathered->shown);
}

static struct finding read_finding(struct profile *profile, const char *const *fields)
{
    struct finding finding = {fields[2],
                              fields[3],
                              comment_parse_number(fields[4]),
                              finding_code_named(fields[1]),
                              .pid = (int32_t)comment_parse_number(fields[8]),
                              .tid = (int32_t)comment_parse_number(fields[9]),
                              .count = comment_parse_number(fields[5])};
    if (!finding.code && *fields[11])
        finding = (struct finding){.code = FINDING_QUOTED_OF_SOME, .detail = fields[11]};
    if (*fields[6] && !*fields[10]) {
        struct module module = {profile_string(profile, fields[6])};
        module.build_id = profile_string(profile, fields[7]);
        finding.module = profile_module(profile, module);
    }
    return finding;
}

void archived_findings_read(struct archived_findings *archived, struct profile *profile,
                            const char *const *fields)
{
    const char *keyword = fields[0];
    if (text_equal(keyword, "finding") || text_equal(keyword, "marked")) {
        archived->has_data = true;
        findings_add(*fields[10]       ? &archived->of_base
                     : *keyword == 'm' ? &archived->of_marks
                                       : &profile->findings,
                     read_finding(profile, fields));
    } else if (text_equal(keyword, "warning") && archived->sentences++ <= MAX_SENTENCES) {
        const char *sentence = archived->sentences <= MAX_SENTENCES
                                   ? fields[1]
                                   : "there are yet more warnings; pprof -comments lists them";
        findings_add(&archived->quoted, (struct finding){.code = FINDING_QUOTED_OF_SOME, .detail = sentence});
    }
    archived->is_incomplete |= text_equal(keyword, "incomplete");
    for (size_t i = 0; i < FINDING_COUNTERS; i++)
        if (text_equal(keyword, finding_counters[i].name))
            archived->counters[i] = weight_add(archived->counters[i], comment_parse_number(fields[1]));
}

/* What a counter has beyond the findings that account for it. */
static void add_remainder(const struct archived_findings *archived, struct profile *profile, size_t index)
{
    const struct finding_counter *counter = &finding_counters[index];
    const uint64_t known = weight_add(findings_sum(&archived->of_marks, counter->topic),
                                      findings_sum(&profile->findings, counter->topic));
    if (archived->counters[index] > known)
        findings_add(&profile->findings,
                     (struct finding){.code = counter->usual, .count = archived->counters[index] - known});
}

void archived_findings_settle(const struct archived_findings *archived, struct profile *profile)
{
    if (!archived->has_data)
        findings_add_all(&profile->findings, &archived->quoted);
    for (size_t i = 0; i < FINDING_COUNTERS; i++)
        add_remainder(archived, profile, i);
    if (archived->is_incomplete && !findings_have_damage(&profile->findings))
        findings_add(
            &profile->findings,
            (struct finding){.code = FINDING_INCOMPLETE, .detail = "the recording was cut short or damaged"});
}

void archived_findings_finish(const struct archived_findings *archived, struct profile *profile)
{
    if (!archived->samples_have_marks)
        findings_add_all(&profile->findings, &archived->of_marks);
}

void archived_findings_free(struct archived_findings *archived)
{
    findings_free(&archived->of_base);
    findings_free(&archived->of_marks);
    findings_free(&archived->quoted);
}
