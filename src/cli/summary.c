#include "cli/summary.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/message.h"

enum { MODULES_LISTED = 3, WARNINGS_LISTED = 12 };
#define LISTED_ABOVE_PERCENT 0.5

static double percent_of_weight(const struct summary *summary, uint64_t weight)
{
    return summary->coverage.weight ? 100.0 * (double)weight / (double)summary->coverage.weight : 0;
}

static const char *name_of(const struct profile *profile, module_id module)
{
    return module == NO_MODULE ? "[unknown]" : module_name(profile, module);
}

static void print_headline(const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct metric *metric = &profile->metrics.items[summary->view.metric];
    const char *unit = view_unit(&summary->view, profile, summary->view.metric);
    const struct coverage *coverage = &summary->coverage;
    char_vector line = {0};
    text_append(&line, "%s:", profile_text(profile, metric->event ? metric->event : metric->name));
    if (text_equal(unit, "nanoseconds"))
        text_append(&line, " %s", text_duration((double)coverage->weight).text);
    else
        text_append(&line, " %" PRIu64 " %s", coverage->weight, text_equal(unit, "count") ? "in all" : unit);
    if (metric->counts_samples && summary->view.weight != WEIGHT_SAMPLES)
        text_append(&line, ", %" PRIu64 " sample%s", coverage->samples, coverage->samples == 1 ? "" : "s");
    text_append(&line, ", %.1f%% named", coverage_percent(coverage));
    if (profile->quality.leaf_callers_injected)
        text_append(&line, "; %" PRIu64 " leaf callers injected%s", profile->quality.leaf_callers_injected,
                    profile->metrics.count > 1 ? " over all events" : "");
    message("%s", line.items);
    vector_free(&line);
}

static int compare_more_obscured_first(const void *a, const void *b)
{
    const struct module_coverage *left = a, *right = b;
    return left->obscured != right->obscured ? COMPARE(right->obscured, left->obscured)
                                             : COMPARE(left->module, right->module);
}

static void print_unnamed(const struct summary *summary, bool verbose)
{
    const struct profile *profile = summary->profile;
    VECTOR(struct module_coverage) unnamed = {0};
    vector_each (module, &summary->coverage.modules)
        if (module->obscured &&
            (verbose || percent_of_weight(summary, module->obscured) >= LISTED_ABOVE_PERCENT))
            vector_push(&unnamed, *module);
    vector_sort(&unnamed, compare_more_obscured_first);
    for (size_t i = 0; i < unnamed.count && (verbose || i < MODULES_LISTED); i++) {
        const module_id module = unnamed.items[i].module;
        const char *problem = profile_text(profile, profile->modules.items[module].problem);
        message("%s lacks names in %.1f%% of the profile%s%s", name_of(profile, module),
                percent_of_weight(summary, unnamed.items[i].obscured), *problem ? ": " : "", problem);
    }
    vector_free(&unnamed);
}

void summary_print(const struct summary *summary, bool verbose)
{
    const string_vector *warnings = &summary->profile->quality.warnings;
    print_headline(summary);
    print_unnamed(summary, verbose);
    for (size_t i = 0; i < warnings->count && (verbose || i < WARNINGS_LISTED); i++)
        message("%s", warnings->items[i]);
    if (!verbose && warnings->count > WARNINGS_LISTED)
        message("%zu more warnings; -v prints them", warnings->count - WARNINGS_LISTED);
    vector_each (note, &summary->notes.warnings)
        message("%s", *note);
}

static void write_field(struct output *output, const char *before, const char *name, const char *text)
{
    output_format(output, "%s\"%s\": ", before, name);
    output_json_string(output, text);
}

static void write_events(const struct quality *quality, struct output *output)
{
    output_text(output, "  \"events\": [");
    vector_each (event, &quality->events) {
        write_field(output, event == quality->events.items ? "\n    {" : ",\n    {", "name", event->name);
        output_format(output, ", \"samples\": %" PRIu64 ", \"period\": %" PRIu64 "}", event->samples,
                      event->period);
    }
    output_text(output, "\n  ],\n");
}

static void write_modules(const struct summary *summary, struct output *output)
{
    const struct profile *profile = summary->profile;
    output_text(output, "  \"modules\": [");
    vector_each (entry, &summary->coverage.modules) {
        const struct module *module = &profile->modules.items[entry->module];
        write_field(output, entry == summary->coverage.modules.items ? "\n    {" : ",\n    {", "name",
                    name_of(profile, entry->module));
        write_field(output, ", ", "path", profile_text(profile, module->path));
        write_field(output, ", ", "build_id", profile_text(profile, module->build_id));
        output_format(output,
                      ", \"samples\": %" PRIu64 ", \"weight\": %" PRIu64
                      ", \"percent\": %.2f, \"unnamed_percent\": %.2f",
                      entry->samples, entry->weight, percent_of_weight(summary, entry->weight),
                      percent_of_weight(summary, entry->obscured));
        write_field(output, ", ", "problem", entry->obscured ? profile_text(profile, module->problem) : "");
        output_text(output, "}");
    }
    output_text(output, "\n  ],\n");
}

static void write_sentences(struct output *output, const string_vector *sentences, bool follows_others)
{
    vector_each (sentence, sentences) {
        output_text(output, follows_others || sentence != sentences->items ? ",\n    " : "\n    ");
        output_json_string(output, *sentence);
    }
}

void summary_write_json(const struct summary *summary, struct output *output)
{
    const struct profile *profile = summary->profile;
    const struct quality *quality = &profile->quality;
    write_field(output, "{\n  ", "metric",
                profile_text(profile, profile->metrics.items[summary->view.metric].name));
    output_text(output, ",\n");
    write_events(quality, output);
    output_format(output, "  \"incomplete\": %s,\n", quality->incomplete ? "true" : "false");
    output_format(output, "  \"lost\": %" PRIu64 ",\n", quality->lost);
    output_format(output, "  \"truncated_stacks\": %" PRIu64 ",\n", quality->truncated_stacks);
    output_format(output, "  \"broken_stacks\": %" PRIu64 ",\n", quality->broken_stacks);
    output_format(output, "  \"leaf_callers_injected\": %" PRIu64 ",\n", quality->leaf_callers_injected);
    output_format(output, "  \"leaf_callers_unproven\": %" PRIu64 ",\n", quality->leaf_callers_unproven);
    output_format(output, "  \"symbolized_percent\": %.2f,\n", coverage_percent(&summary->coverage));
    write_modules(summary, output);
    output_text(output, "  \"warnings\": [");
    write_sentences(output, &quality->warnings, false);
    write_sentences(output, &summary->notes.warnings, quality->warnings.count > 0);
    output_text(output, "\n  ],\n  \"failed_gates\": [");
    write_sentences(output, &summary->failed_gates.warnings, false);
    output_text(output, "\n  ]\n}\n");
}

void summary_free(struct summary *summary)
{
    coverage_free(&summary->coverage);
    quality_free(&summary->notes);
    quality_free(&summary->failed_gates);
}
