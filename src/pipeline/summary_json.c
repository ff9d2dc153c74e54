#include "pipeline/summary_json.h"

#include "findings/wording.h"
#include "io/json.h"
#include "views/quality/shown_findings.h"

static void write_percent(struct json *json, const char *key, uint64_t part, uint64_t whole)
{
    json_format(json, key, "%.2f", whole ? 100.0 * (double)part / (double)whole : 0);
}

static void write_event(struct json *json, const struct profile *profile, const struct event_count *event)
{
    json_open(json, NULL, '{');
    json_string(json, "name", profile_text(profile, event->name));
    json_number(json, "samples", event->samples);
    json_number(json, "period", event->period);
    json_close(json, '}');
}

static void write_module(struct json *json, const struct outcome *outcome,
                         const struct module_coverage *entry, struct arena *arena)
{
    const struct profile *profile = outcome->profile;
    const struct module *module = &profile->modules.items[entry->module];
    const struct finding unnamed = finding_of_unnamed(profile, &outcome->coverage, entry, arena);
    json_open(json, NULL, '{');
    json_string(json, "name", unnamed.subject);
    json_string(json, "path", profile_text(profile, module->path));
    json_string(json, "build_id", profile_text(profile, module->build_id));
    json_number(json, "samples", entry->samples);
    json_number(json, "weight", entry->weight);
    write_percent(json, "percent", entry->weight, outcome->coverage.weight);
    write_percent(json, "unnamed_percent", entry->obscured, outcome->coverage.weight);
    json_string(json, "problem", entry->obscured ? unnamed.detail : "");
    json_close(json, '}');
}

static void write_finding(struct json *json, const struct finding *finding, enum finding_code cause,
                          struct arena *arena)
{
    json_open(json, NULL, '{');
    json_string(json, "code", finding_code_name(finding->code));
    json_string(json, "subject", finding->subject);
    json_string(json, "detail",
                finding->code == FINDING_UNNAMED_CODE ? finding_code_name(cause) : finding->detail);
    json_number(json, "count", finding->count);
    json_number(json, "whole", finding->whole);
    write_percent(json, "percent", finding->count, finding->whole);
    json_number(json, "size", finding->size);
    json_bool(json, "in_base", finding->is_of_base);
    json_string(json, "message", finding_sentence(finding, arena));
    json_close(json, '}');
}

static void write_findings(struct json *json, const struct outcome *outcome, struct arena *arena)
{
    json_open(json, "findings", '[');
    vector_each (entry, &outcome->coverage.modules) {
        const struct finding unnamed = finding_of_unnamed(outcome->profile, &outcome->coverage, entry, arena);
        if (unnamed.count)
            write_finding(json, &unnamed, outcome->profile->modules.items[entry->module].problem.code, arena);
    }
    vector_each (finding, &outcome->findings)
        write_finding(json, finding, FINDING_NONE, arena);
    vector_each (note, &outcome->notes)
        write_finding(json, note, FINDING_NONE, arena);
    json_close(json, ']');
}

void summary_write_json(const struct outcome *outcome, struct output *output)
{
    const struct profile *profile = outcome->profile;
    struct json *json = &(struct json){output, .is_for_people = true};
    AUTO(arena_free) struct arena arena = {0};
    json_open(json, NULL, '{');
    json_string(json, "metric", profile_text(profile, profile->metrics.items[outcome->view.metric].name));
    json_array(json, "events", event, &profile->events, write_event(json, profile, event));
    json_bool(json, "incomplete", findings_have_damage(&outcome->findings));
    for (size_t i = 0; i < FINDING_COUNTERS; i++)
        json_number(json, finding_counters[i].name,
                    findings_sum(&outcome->findings, finding_counters[i].topic));
    json_format(json, "symbolized_percent", "%.2f", coverage_percent(&outcome->coverage));
    json_array(json, "modules", entry, &outcome->coverage.modules,
               write_module(json, outcome, entry, &arena));
    AUTO_FREE string_vector warnings = {0};
    findings_warnings(&outcome->findings, &warnings, &arena);
    findings_warnings(&outcome->notes, &warnings, &arena);
    json_array(json, "warnings", sentence, &warnings, json_string(json, NULL, *sentence));
    json_array(json, "failed_gates", sentence, &outcome->failed_gates, json_string(json, NULL, *sentence));
    write_findings(json, outcome, &arena);
    json_close(json, '}');
}
