#include "pipeline/summary_json.h"

#include <inttypes.h>

#include "findings/wording.h"
#include "views/quality/shown_findings.h"

/* The array that is being written. */
struct list {
    struct output *output;
    size_t count;
};

static void list_open(struct list *list, const char *name)
{
    output_format(list->output, ",\n  \"%s\": [", name);
    list->count = 0;
}

static void list_next(struct list *list)
{
    output_text(list->output, list->count++ ? ",\n    " : "\n    ");
}

static void list_close(struct list *list)
{
    output_text(list->output, "\n  ]");
}

static void write_field(struct output *output, const char *before, const char *name, const char *text)
{
    output_format(output, "%s\"%s\": ", before, name);
    output_json_string(output, text);
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void write_events(const struct profile *profile, struct list *list)
{
    list_open(list, "events");
    vector_each (event, &profile->events) {
        list_next(list);
        write_field(list->output, "{", "name", profile_text(profile, event->name));
        output_format(list->output, ", \"samples\": %" PRIu64 ", \"period\": %" PRIu64 "}", event->samples,
                      event->period);
    }
    list_close(list);
}

static void write_modules(const struct outcome *outcome, struct list *list, struct arena *arena)
{
    const struct profile *profile = outcome->profile;
    const struct coverage *coverage = &outcome->coverage;
    struct output *output = list->output;
    list_open(list, "modules");
    vector_each (entry, &coverage->modules) {
        const struct module *module = &profile->modules.items[entry->module];
        const struct finding unnamed = finding_of_unnamed(profile, coverage, entry, arena);
        list_next(list);
        write_field(output, "{", "name", unnamed.subject);
        write_field(output, ", ", "path", profile_text(profile, module->path));
        write_field(output, ", ", "build_id", profile_text(profile, module->build_id));
        output_format(output,
                      ", \"samples\": %" PRIu64 ", \"weight\": %" PRIu64
                      ", \"percent\": %.2f, \"unnamed_percent\": %.2f",
                      entry->samples, entry->weight, percent(entry->weight, coverage->weight),
                      percent(entry->obscured, coverage->weight));
        write_field(output, ", ", "problem", entry->obscured ? unnamed.detail : "");
        output_text(output, "}");
    }
    list_close(list);
}

static void write_sentences(struct list *list, const char *name, const string_vector *sentences)
{
    list_open(list, name);
    vector_each (sentence, sentences) {
        list_next(list);
        output_json_string(list->output, *sentence);
    }
    list_close(list);
}

static void write_finding(struct list *list, const struct finding *finding, enum finding_code cause,
                          struct arena *arena)
{
    struct output *output = list->output;
    list_next(list);
    write_field(output, "{", "code", finding_code_name(finding->code));
    write_field(output, ", ", "subject", finding->subject);
    write_field(output, ", ", "detail",
                finding->code == FINDING_UNNAMED_CODE ? finding_code_name(cause) : finding->detail);
    output_format(output,
                  ", \"count\": %" PRIu64 ", \"whole\": %" PRIu64 ", \"percent\": %.2f, \"size\": %" PRIu64
                  ", \"in_base\": %s",
                  finding->count, finding->whole, percent(finding->count, finding->whole), finding->size,
                  finding->is_of_base ? "true" : "false");
    write_field(output, ", ", "message", finding_sentence(finding, arena));
    output_text(output, "}");
}

static void write_findings(const struct outcome *outcome, struct list *list, struct arena *arena)
{
    list_open(list, "findings");
    vector_each (entry, &outcome->coverage.modules) {
        const struct finding unnamed = finding_of_unnamed(outcome->profile, &outcome->coverage, entry, arena);
        if (unnamed.count)
            write_finding(list, &unnamed, outcome->profile->modules.items[entry->module].problem.code, arena);
    }
    vector_each (finding, &outcome->findings)
        write_finding(list, finding, FINDING_NONE, arena);
    vector_each (note, &outcome->notes)
        write_finding(list, note, FINDING_NONE, arena);
    list_close(list);
}

void summary_write_json(const struct outcome *outcome, struct output *output)
{
    const struct profile *profile = outcome->profile;
    struct list list = {output};
    struct arena arena = {0};
    write_field(output, "{\n  ", "metric",
                profile_text(profile, profile->metrics.items[outcome->view.metric].name));
    write_events(profile, &list);
    output_format(output, ",\n  \"incomplete\": %s",
                  findings_have_damage(&outcome->findings) ? "true" : "false");
    for (size_t i = 0; i < FINDING_COUNTERS; i++) {
        const struct finding_counter *counter = &finding_counters[i];
        output_format(output, ",\n  \"%s\": %" PRIu64, counter->name,
                      findings_sum(&outcome->findings, counter->topic));
    }
    output_format(output, ",\n  \"symbolized_percent\": %.2f", coverage_percent(&outcome->coverage));
    write_modules(outcome, &list, &arena);
    string_vector warnings = {0};
    findings_warnings(&outcome->findings, &warnings, &arena);
    findings_warnings(&outcome->notes, &warnings, &arena);
    write_sentences(&list, "warnings", &warnings);
    write_sentences(&list, "failed_gates", &outcome->failed_gates);
    write_findings(outcome, &list, &arena);
    output_text(output, "\n}\n");
    vector_free(&warnings);
    arena_free(&arena);
}
