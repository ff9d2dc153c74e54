#include "converters/pprof/comments.h"

#include <inttypes.h>

#include "base/text.h"

enum { FORMAT_VERSION = 1, MAX_FIELDS = 8 };

/* Each of these comments costs a search of those before it. */
enum { MAX_EVENT_COMMENTS = 16384, MAX_WARNINGS = 1000 };

static const char *const metric_kinds[] = {
    [METRIC_SAMPLED] = "sampled",
    [METRIC_INSTANT] = "instant",
    [METRIC_OFF_CPU] = "off-cpu",
    [METRIC_TRACED] = "traced",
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

static const struct member counters[] = {
    {"lost", offsetof(struct profile, quality.lost)},
    {"truncated_stacks", offsetof(struct profile, quality.truncated_stacks)},
    {"broken_stacks", offsetof(struct profile, quality.broken_stacks)},
    {"leaf_callers_injected", offsetof(struct profile, quality.leaf_callers_injected)},
    {"leaf_callers_unproven", offsetof(struct profile, quality.leaf_callers_unproven)},
};

#define MEMBER(type, profile, member) (*(type *)((char *)(profile) + (member).offset))

struct comment_list {
    struct string_table *strings;
    u64_vector *ids;
};

/* `fields` ends with NULL. */
static void add_comment(struct comment_list *list, const char *const *fields)
{
    char_vector text = {0};
    for (const char *const *field = fields; *field; field++) {
        vector_push(&text, field == fields ? '#' : '\t');
        for (const char *at = *field; *at; at++) {
            if (*at == '\t' || *at == '\\')
                vector_push(&text, '\\');
            vector_push(&text, *at == '\t' ? 't' : *at);
        }
    }
    vector_push(list->ids, string_intern_bytes(list->strings, text.items, text.count));
    vector_free(&text);
}

#define ADD_COMMENT(list, ...) add_comment(list, (const char *const[]){__VA_ARGS__, NULL})

static void write_module(struct comment_list *list, const struct profile *profile, module_id id)
{
    const struct module *module = &profile->modules.items[id];
    if (module->kind != MODULE_USER || module->problem)
        ADD_COMMENT(list, "module", profile_text(profile, module->path),
                    profile_text(profile, module->build_id), module_kinds[module->kind],
                    profile_text(profile, module->problem));
}

static void write_quality(struct comment_list *list, const struct profile *profile, struct arena *arena)
{
    vector_each (event, &profile->quality.events)
        ADD_COMMENT(list, "event", event->name, arena_format(arena, "%" PRIu64, event->samples),
                    arena_format(arena, "%" PRIu64, event->period));
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const uint64_t count = MEMBER(const uint64_t, profile, counters[i]);
        if (count)
            ADD_COMMENT(list, counters[i].keyword, arena_format(arena, "%" PRIu64, count));
    }
    if (profile->quality.incomplete)
        ADD_COMMENT(list, "incomplete");
    vector_each (warning, &profile->quality.warnings)
        ADD_COMMENT(list, "warning", *warning);
}

void comments_write(const struct profile *profile, const struct archive_facts *facts,
                    const id_vector *modules, struct string_table *strings, u64_vector *ids)
{
    struct comment_list list = {strings, ids};
    struct arena arena = {0};
    ADD_COMMENT(&list, "perfconv", arena_format(&arena, "%d", FORMAT_VERSION));
    if (facts->has_times)
        ADD_COMMENT(&list, "times", arena_format(&arena, "%" PRIu64, facts->first_sample_ns));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const string_id text = MEMBER(const string_id, profile, texts[i]);
        if (text)
            ADD_COMMENT(&list, texts[i].keyword, profile_text(profile, text));
    }
    vector_each (metric, &profile->metrics)
        if (!metric->is_base)
            ADD_COMMENT(&list, "metric", profile_text(profile, metric->name),
                        profile_text(profile, metric->event), metric_kinds[metric->kind],
                        arena_format(&arena, "%" PRIu32, metric->group));
    write_module(&list, profile, NO_MODULE);
    vector_each (id, modules)
        write_module(&list, profile, *id);
    write_quality(&list, profile, &arena);
    arena_free(&arena);
}

/* Cuts `text` up and undoes its escapes, in place. Fields that it lacks are empty. */
static void split_fields(char *text, const char *fields[MAX_FIELDS])
{
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        char *field = strsep(&text, "\t");
        fields[i] = field ? field : "";
        if (!field)
            continue;
        for (const char *at = field; *at; at++) {
            const bool escaped = *at == '\\' && at[1];
            at += escaped;
            *field++ = (char)(escaped && *at == 't' ? '\t' : *at);
        }
        *field = '\0';
    }
}

static uint64_t parse_number(const char *field)
{
    return strtoull(field, NULL, 10);
}

/* A kind from a later version reads as the first, ordinary one. */
static unsigned parse_kind(const char *field, const char *const *kinds, size_t count)
{
    for (unsigned kind = 0; kind < count; kind++)
        if (text_equal(field, kinds[kind]))
            return kind;
    return 0;
}

static void read_metric(struct profile *profile, const char *const *fields)
{
    const string_id name = profile_string(profile, fields[1]);
    vector_each (metric, &profile->metrics) {
        if (metric->name == name) {
            metric->event = profile_string(profile, fields[2]);
            metric->kind = parse_kind(fields[3], metric_kinds, COUNT_OF(metric_kinds));
            metric->group = (uint32_t)parse_number(fields[4]);
        }
    }
}

static void read_module(struct profile *profile, const char *const *fields)
{
    struct module key = {.path = profile_string(profile, fields[1])};
    key.build_id = profile_string(profile, fields[2]);
    const module_id id = table_find(&profile->modules, &key, KEY_THROUGH(struct module, build_id));
    if (id == NO_ID)
        return;
    profile->modules.items[id].kind = parse_kind(fields[3], module_kinds, COUNT_OF(module_kinds));
    profile->modules.items[id].problem = profile_string(profile, fields[4]);
}

static void read_member(struct profile *profile, const char *const *fields)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (text_equal(fields[0], texts[i].keyword))
            MEMBER(string_id, profile, texts[i]) = profile_string(profile, fields[1]);
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (text_equal(fields[0], counters[i].keyword))
            MEMBER(uint64_t, profile, counters[i]) += parse_number(fields[1]);
}

bool comment_read(const char *comment, struct profile *profile, struct archive_facts *facts,
                  struct error *error)
{
    if (comment[0] != '#')
        return true;
    AUTO_FREE char *text = string_format("%s", comment + 1);
    const char *fields[MAX_FIELDS];
    split_fields(text, fields);
    const char *keyword = fields[0];
    struct quality *quality = &profile->quality;

    if (text_equal(keyword, "perfconv")) {
        if (parse_number(fields[1]) > FORMAT_VERSION)
            return FAIL(error, "written by a later perfconv, in format %" PRIu64 "; this one reads up to %d",
                        parse_number(fields[1]), FORMAT_VERSION);
        facts->ours = true;
    } else if (!facts->ours) {
        return true;
    } else if (text_equal(keyword, "times")) {
        facts->first_sample_ns =
            MIN(parse_number(fields[1]), facts->has_times ? facts->first_sample_ns : UINT64_MAX);
        facts->has_times = true;
    } else if (text_equal(keyword, "metric")) {
        read_metric(profile, fields);
    } else if (text_equal(keyword, "module")) {
        read_module(profile, fields);
    } else if (text_equal(keyword, "event")) {
        quality_count_event(
            quality, (struct event_count){fields[1], parse_number(fields[2]), parse_number(fields[3])});
    } else if (text_equal(keyword, "warning")) {
        if (facts->warning_comments++ <= MAX_WARNINGS)
            quality_warn(quality, "%s",
                         facts->warning_comments <= MAX_WARNINGS
                             ? fields[1]
                             : "the archive has yet more warnings; pprof -comments lists them");
    } else if (text_equal(keyword, "incomplete")) {
        quality->incomplete = true;
    } else {
        read_member(profile, fields);
    }
    facts->event_comments += text_equal(keyword, "event") || text_equal(keyword, "metric");
    return facts->event_comments <= MAX_EVENT_COMMENTS ||
           FAIL(error, "its comments on events and metrics exceed the limit of %d", MAX_EVENT_COMMENTS);
}
