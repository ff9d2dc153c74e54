#include "converters/pprof/comments.h"

#include <inttypes.h>

#include "base/text.h"
#include "converters/pprof/pprof_limits.h"
#include "converters/pprof/wire.h"
#include "findings/wording.h"
#include "profile/carried_code.h"
#include "profile/runs.h"

enum { FORMAT_VERSION = 1 };

static const char *const metric_kinds[] = {
    [METRIC_SAMPLED] = "sampled", [METRIC_INSTANT] = "instant", [METRIC_OFF_CPU] = "off-cpu",
    [METRIC_TRACED] = "traced",   [METRIC_WALL] = "wall",
};

static const char *const stack_sources[] = {
    [STACKS_UNKNOWN] = "unknown", [STACKS_NONE] = "none", [STACKS_FP] = "fp",
    [STACKS_DWARF] = "dwarf",     [STACKS_LBR] = "lbr",
};

static const char *const module_kinds[] = {
    [MODULE_USER] = "user",
    [MODULE_KERNEL] = "kernel",
    [MODULE_JIT] = "jit",
};

/* The plain members of the profile, each with a keyword of its own. */
struct member {
    const char *keyword;
    size_t offset;
};

static const struct member texts[] = {
    {"host", offsetof(struct profile, host)},
    {"command_line", offsetof(struct profile, command_line)},
    {"perf_version", offsetof(struct profile, perf_version)},
};

#define MEMBER(type, profile, member) (*(type *)((char *)(profile) + (member).offset))

static void write_module(struct comment_list *list, const struct profile *profile, module_id id)
{
    const struct module *module = &profile->modules.items[id];
    const struct finding *problem = &module->problem;
    /* The list ends early where the sentence is all there is. */
    const char *code =
        problem->code && problem->code != FINDING_QUOTED ? finding_code_name(problem->code) : NULL;
    if (module->kind != MODULE_USER || problem->code)
        ADD_COMMENT(list, "module", profile_text(profile, module->path),
                    profile_text(profile, module->build_id), module_kinds[module->kind],
                    finding_sentence(problem, &list->arena), code, problem->subject, problem->detail,
                    comment_number(list, problem->size), comment_number(list, problem->count));
    if (module->may_mix_builds)
        ADD_COMMENT(list, "mixed_builds", profile_text(profile, module->path),
                    profile_text(profile, module->build_id));
}

void comments_write(struct comment_list *list, const struct profile *profile, bool has_times,
                    const struct profile *tables, const struct pprof_plan *plan)
{
    ADD_COMMENT(list, "perfconv", comment_number(list, FORMAT_VERSION));
    if (has_times)
        ADD_COMMENT(list, "times", comment_number(list, profile->start_ns));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const string_id text = MEMBER(const string_id, profile, texts[i]);
        if (text)
            ADD_COMMENT(list, texts[i].keyword, profile_text(profile, text));
    }
    vector_each (metric, &profile->metrics) {
        const size_t id = (size_t)(metric - profile->metrics.items);
        const char *name = profile_text(profile, metric->name), *type = plan->type_names.items[id];
        if (plan->weight_columns.items[id] == NO_ID)
            ADD_COMMENT(list, "unfired", type, profile_text(profile, metric->unit),
                        comment_number(list, metric->counts_samples));
        ADD_COMMENT(list, "metric", type, profile_text(profile, metric->event), metric_kinds[metric->kind],
                    comment_number(list, metric->group), text_equal(type, name) ? NULL : name);
        ADD_COMMENT(list, "stacks", type, stack_sources[metric->stacks]);
    }
    ADD_COMMENT(list, "builds_apart");
    write_module(list, tables, NO_MODULE);
    vector_each (id, &plan->modules.order)
        write_module(list, tables, *id);
    vector_each (event, &profile->events)
        ADD_COMMENT(list, "event", profile_text(profile, event->name), comment_number(list, event->samples),
                    comment_number(list, event->period));
}

void comments_write_runs(struct comment_list *list, const struct profile *profile, const struct profile *base)
{
    if (profile->runs > 1 || (base && base->runs > 1))
        ADD_COMMENT(list, "runs", comment_number(list, profile_runs(profile)),
                    base ? comment_number(list, profile_runs(base)) : NULL);
}

/* A kind from a later version reads as the first, ordinary one. */
static unsigned parse_kind(const char *field, const char *const *kinds, size_t count)
{
    for (unsigned kind = 0; kind < count; kind++)
        if (text_equal(field, kinds[kind]))
            return kind;
    return 0;
}

/* The label "call_cycles" holds the counts of the traced metric "cycles", whose name may have a number after
 * it. */
static uint8_t call_slot_of(const char *name)
{
    for (unsigned slot = 0; slot < CALL_SLOTS; slot++)
        if (text_starts_with(name, label_key_text(LABEL_CALL_END + 1 + slot) + strlen("call_")))
            return (uint8_t)(slot + 1);
    return 0;
}

static void list_metric_names(const struct profile *profile, struct archive_facts *facts)
{
    for (size_t id = facts->metric_names.count; id < profile->metrics.count; id++)
        table_intern(&facts->metric_names, &profile->metrics.items[id].name, sizeof(string_id));
}

/* NULL if there is none. An archive may have thousands, and several comments on each. */
static struct metric *find_metric(struct profile *profile, struct archive_facts *facts, const char *text)
{
    list_metric_names(profile, facts);
    const string_id name = profile_string(profile, text);
    const metric_id id = table_find(&facts->metric_names, &name, sizeof name);
    return id == NO_ID ? NULL : &profile->metrics.items[id];
}

static void read_unfired(struct profile *profile, struct archive_facts *facts, const char *const *fields)
{
    if (find_metric(profile, facts, fields[1]))
        return;
    const string_id name = profile_string(profile, fields[1]);
    vector_push(&profile->metrics, (struct metric){name, name, profile_string(profile, fields[2]),
                                                   .counts_samples = comment_parse_number(fields[3]) != 0});
}

static void read_metric(struct profile *profile, struct archive_facts *facts, const char *const *fields)
{
    struct metric *metric = find_metric(profile, facts, fields[1]);
    if (!metric)
        return;
    metric->event = profile_string(profile, fields[2]);
    metric->kind = parse_kind(fields[3], metric_kinds, COUNT_OF(metric_kinds));
    metric->group = (uint32_t)comment_parse_number(fields[4]);
    metric->call_slot = metric->kind == METRIC_TRACED ? call_slot_of(fields[1]) : 0;
    vector_extend(&facts->own_names, profile->metrics.count);
    facts->own_names.items[metric - profile->metrics.items] = profile_string(profile, fields[5]);
}

static void read_event(struct profile *profile, struct archive_facts *facts, const char *const *fields)
{
    const string_id name = profile_string(profile, fields[1]);
    const size_t index = table_intern(&facts->event_names, &name, sizeof name);
    vector_extend(&profile->events, index + 1);
    struct event_count *event = &profile->events.items[index];
    *event = (struct event_count){name, weight_add(event->samples, comment_parse_number(fields[2])),
                                  weight_add(event->period, comment_parse_number(fields[3]))};
}

static module_id find_module(struct profile *profile, const char *const *fields)
{
    struct module key = {.path = profile_string(profile, fields[1])};
    key.build_id = profile_string(profile, fields[2]);
    return table_find(&profile->modules, &key, KEY_THROUGH(struct module, variant));
}

static void read_module(struct profile *profile, const char *const *fields)
{
    const module_id id = find_module(profile, fields);
    if (id == NO_ID)
        return;
    profile->modules.items[id].kind = parse_kind(fields[3], module_kinds, COUNT_OF(module_kinds));
    const struct finding problem = {fields[6], fields[7], comment_parse_number(fields[8]),
                                    finding_code_named(fields[5]), .count = comment_parse_number(fields[9])};
    if (*fields[4])
        profile_explain_module(profile, id,
                               problem.code ? problem
                                            : (struct finding){.code = FINDING_QUOTED, .detail = fields[4]});
}

static void read_code(struct profile *profile, const char *const *fields)
{
    const module_id id = find_module(profile, fields);
    if (id != NO_ID)
        carried_code_add(profile, (struct carried_routine){strtoull(fields[3], NULL, 10), id,
                                                           profile_string(profile, fields[5]),
                                                           comment_parse_number(fields[4])});
}

static void read_member(struct profile *profile, const char *const *fields)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (text_equal(fields[0], texts[i].keyword))
            MEMBER(string_id, profile, texts[i]) = profile_string(profile, fields[1]);
}

bool comment_read(const char *comment, struct profile *profile, struct archive_facts *facts,
                  struct error *error)
{
    if (comment[0] != '#')
        return true;
    AUTO_FREE char *text = string_format("%s", comment + 1);
    const char *fields[COMMENT_FIELDS];
    comment_split(text, fields);
    const char *keyword = fields[0];

    if (text_equal(keyword, "perfconv")) {
        if (comment_parse_number(fields[1]) > FORMAT_VERSION)
            return FAIL(error, "written by a later perfconv, in format %" PRIu64 "; this one reads up to %d",
                        comment_parse_number(fields[1]), FORMAT_VERSION);
        facts->ours = true;
    } else if (!facts->ours) {
        return true;
    } else if (text_equal(keyword, "times")) {
        profile->start_ns =
            MIN(comment_parse_number(fields[1]), facts->has_times ? profile->start_ns : UINT64_MAX);
        facts->has_times = true;
    } else if (text_equal(keyword, "runs")) {
        if (MAX(comment_parse_number(fields[1]), comment_parse_number(fields[2])) > MOST_RUNS)
            return FAIL(error, "its runs exceed the limit of %d", MOST_RUNS);
        profile->runs = (uint32_t)comment_parse_number(fields[1]);
        facts->base_runs = (uint32_t)comment_parse_number(fields[2]);
    } else if (text_equal(keyword, "unfired")) {
        read_unfired(profile, facts, fields);
    } else if (text_equal(keyword, "metric")) {
        read_metric(profile, facts, fields);
    } else if (text_equal(keyword, "stacks")) {
        struct metric *metric = find_metric(profile, facts, fields[1]);
        if (metric)
            metric->stacks = parse_kind(fields[2], stack_sources, COUNT_OF(stack_sources));
    } else if (text_equal(keyword, "module")) {
        read_module(profile, fields);
    } else if (text_equal(keyword, "builds_apart")) {
        facts->keeps_builds_apart = true;
    } else if (text_equal(keyword, "mixed_builds")) {
        const module_id id = find_module(profile, fields);
        if (id != NO_ID)
            profile->modules.items[id].may_mix_builds = true;
    } else if (text_equal(keyword, "code")) {
        read_code(profile, fields);
    } else if (text_equal(keyword, "event")) {
        read_event(profile, facts, fields);
    } else {
        read_member(profile, fields);
        archived_findings_read(&facts->findings, profile, fields);
    }
    return MAX(profile->metrics.count, profile->events.count) <= MAX_METRICS ||
           FAIL(error, "its events or metrics exceed the limit of %d", MAX_METRICS);
}

void comments_finish(struct profile *profile, struct archive_facts *facts)
{
    list_metric_names(profile, facts);
    for (metric_id id = 0; id < facts->own_names.count; id++) {
        const string_id name = facts->own_names.items[id];
        const size_t taken = facts->metric_names.count;
        if (name && table_intern(&facts->metric_names, &name, sizeof name) == taken)
            profile->metrics.items[id].name = name;
    }
    archived_findings_settle(&facts->findings, profile);
}

void archive_facts_free(struct archive_facts *facts)
{
    vector_free(&facts->own_names);
    table_free(&facts->metric_names);
    table_free(&facts->event_names);
    archived_findings_free(&facts->findings);
}
