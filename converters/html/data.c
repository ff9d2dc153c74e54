#include "converters/html/data.h"

#include "base/text.h"
#include "converters/html/excerpts.h"
#include "converters/html/frames.h"
#include "converters/html/weights.h"
#include "findings/wording.h"
#include "profile/activity.h"
#include "views/costs/ipc.h"
#include "views/quality/digest.h"
#include "views/tree/flame_style.h"

static const char *json_bool(bool value)
{
    return value ? "true" : "false";
}

/* A string, and the JSON that comes before it. */
static void write_string(struct output *output, const char *before, const char *text)
{
    output_text(output, before);
    output_json_string(output, text);
}

static void write_heading(const struct write_request *request, struct output *output)
{
    const struct profile *profile = request->profile;
    write_string(output, "\"title\":", flame_title(profile, &request->view));
    write_string(output, ",\"command\":", profile_text(profile, profile->command_line));
    write_string(output, ",\"host\":", profile_text(profile, profile->host));
    output_text(output, ",\"durationNs\":");
    output_u64(output, profile->duration_ns);
    output_text(output, ",\n");
}

static void write_strings(struct output *output, const char *key, const string_vector *strings)
{
    output_format(output, "\"%s\":[", key);
    vector_each (text, strings)
        write_string(output, text == strings->items ? "" : ",", *text);
    output_text(output, "],\n");
}

/* Whoever is sent the page does not see what the conversion printed, so it carries its own notes too. */
static void write_warnings(const struct write_request *request, const struct findings *notes,
                           struct output *output)
{
    struct arena arena = {0};
    string_vector warnings = {0};
    struct findings digest = {0};
    digest_findings((struct digest_request){request_series(request), request->coverage, request->findings},
                    &digest, &arena);
    findings_warnings(&digest, &warnings, &arena);
    findings_free(&digest);
    vector_each (difference, &request->comparison->differences)
        vector_push(&warnings, finding_sentence(difference, &arena));
    vector_each (note, notes)
        vector_push(&warnings, finding_sentence(note, &arena));
    write_strings(output, "warnings", &warnings);
    vector_free(&warnings);
    arena_free(&arena);
}

static void write_comparison(const struct write_request *request, struct output *output)
{
    const struct comparison *comparison = request->comparison;
    write_string(output, "\"baseName\":", comparison->base.name ? comparison->base.name : "");
    output_format(output, ",\"baseScale\":%.17g,\n", comparison->base.scale);
    write_strings(output, "culprits", &comparison->growths.sentences);
}

static void write_times(const struct activity *activity, const struct weights *weights,
                        struct findings *notes, struct output *output)
{
    const bool has_times = activity->ticks.count > 0;
    output_text(output, "\"fromNs\":");
    output_u64(output, has_times ? activity->from_ns : 0);
    output_text(output, ",\"bucketNs\":");
    output_u64(output, has_times ? weights->bucket_ns : 0);
    output_text(output, ",\n");
    if (weights->bucket_ns > activity_bucket_ns(activity))
        findings_add(notes,
                     (struct finding){"times in steps of", text_duration((double)weights->bucket_ns).text,
                                      .code = FINDING_HTML_THINNED});
}

static void write_colours(struct output *output)
{
    output_format(output, "\"rootColour\":\"#%06x\",\"legend\":[", flame_colour(NULL));
    for (size_t index = 0; index < FLAME_LEGEND_SIZE; index++)
        output_format(output, "%s[\"%s\",\"#%06x\"]", index ? "," : "", flame_legend[index].name,
                      flame_legend[index].colour);
    output_text(output, "],\"scale\":[");
    for (size_t index = 0; index < FLAME_SCALE_SIZE; index++)
        output_format(output, "%s\"#%06x\"", index ? "," : "", flame_scale[index]);
    output_text(output, "],\"changeSteps\":[");
    for (size_t index = 0; index < FLAME_CHANGE_STEPS; index++)
        output_format(output, "%s%g", index ? "," : "", flame_change_steps[index]);
    output_text(output, "],\n");
}

static void write_opening_view(const struct write_request *request, const struct weights *weights,
                               struct output *output)
{
    const struct view *view = &request->view;
    output_format(output, "\"view\":{\"metric\":%d,\"bySamples\":%s,\"inverted\":%s},\n",
                  weights_metric_place(weights, request_series(request)),
                  json_bool(view->weight == WEIGHT_SAMPLES), json_bool(view->reverse));
}

static void write_metrics(const struct call_tree *tree, const struct weights *weights, struct output *output)
{
    output_text(output, "\"metrics\":[");
    vector_each (listed, &weights->metrics) {
        const struct series *series = &listed->series;
        const struct profile *profile = series->profile;
        const struct metric *metric = &profile->metrics.items[series->metric];
        const bool is_base = profile == tree->base;
        output_text(output, listed == weights->metrics.items ? "" : ",");
        write_string(output, "{\"name\":", profile_text(profile, metric->name));
        write_string(output, ",\"unit\":", profile_text(profile, metric->unit));
        write_string(output, ",\"sleeps\":",
                     metric->kind == METRIC_OFF_CPU ? "all"
                     : series_has_sleep(*series)    ? "some"
                                                    : "none");
        output_format(output, ",\"countsSamples\":%s,\"isBase\":%s,\"base\":%d}",
                      json_bool(metric->counts_samples), json_bool(is_base),
                      is_base ? -1 : weights_metric_place(weights, series_in(tree->base, *series)));
    }
    output_text(output, "],\n");

    struct ipc_metrics ipc;
    if (ipc_find_metrics(tree->profile, &ipc))
        output_format(output, "\"ipc\":{\"cycles\":%d,\"instructions\":%d,\"grouped\":%s},\n",
                      weights_metric_place(weights, (struct series){tree->profile, ipc.cycles}),
                      weights_metric_place(weights, (struct series){tree->profile, ipc.instructions}),
                      json_bool(ipc.read_together));
}

static void write_threads(const struct weights *weights, struct output *output)
{
    output_text(output, "\"threads\":[");
    vector_each (thread, &weights->threads) {
        write_string(output, thread == weights->threads.items ? "[" : ",[", thread->comm);
        output_format(output, ",%d,%d]", thread->pid, thread->tid);
    }
    output_text(output, "],\n\"programs\":[");
    vector_each (thread, &weights->threads)
        write_string(output, thread == weights->threads.items ? "" : ",",
                     text_equal(thread->process_name, thread->comm) ? "" : thread->process_name);
    output_text(output, "],\n");
}

void html_write_data(const struct write_request *request, struct output *output)
{
    struct frames frames = frames_collect(request);
    struct weights weights = weights_collect(frames.sites);
    struct findings notes = {0};

    output_text(output, "{");
    write_heading(request, output);
    write_comparison(request, output);
    write_colours(output);
    write_opening_view(request, &weights, output);
    write_metrics(frames.sites, &weights, output);
    write_threads(&weights, output);
    write_times(&request->profile->activity, &weights, &notes, output);
    frames_write(&frames, output);
    if (request->embeds_source)
        excerpts_write(request, &notes, output);
    write_warnings(request, &notes, output);

    output_text(output, "\"packed\":\"");
    struct packed packed;
    packed_start(&packed, output, request->workers);
    frames_pack(&frames, &packed);
    weights_pack(&weights, &packed);
    packed_finish(&packed);
    output_text(output, "\"}");

    findings_add_all(request->notes, &notes);
    findings_free(&notes);
    weights_free(&weights);
    frames_free(&frames);
}
