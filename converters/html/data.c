#include "converters/html/data.h"

#include <inttypes.h>

#include "base/text.h"
#include "converters/html/excerpts.h"
#include "converters/html/frames.h"
#include "converters/html/routines.h"
#include "converters/html/weights.h"
#include "findings/wording.h"
#include "profile/activity.h"
#include "profile/labels.h"
#include "views/code/hot_code.h"
#include "views/costs/ipc.h"
#include "views/tree/flame_style.h"

static void write_heading(const struct write_request *request, struct json *json)
{
    const struct profile *profile = request->profile;
    json_string(json, "title", flame_title(profile, &request->view));
    json_string(json, "command", profile_text(profile, profile->command_line));
    json_string(json, "host", profile_text(profile, profile->host));
    json_number(json, "durationNs", profile->duration_ns);
}

/* Whoever is sent the page does not see what the conversion printed, so it carries its own notes too. */
static void write_warnings(const struct write_request *request, const struct findings *notes,
                           struct json *json)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO_FREE string_vector warnings = {0};
    vector_each (caution, request->cautions)
        vector_push(&warnings, *caution);
    vector_each (note, notes)
        vector_push(&warnings, finding_sentence(note, &arena));
    json_array(json, "warnings", sentence, &warnings, json_string(json, NULL, *sentence));
}

static void write_comparison(const struct write_request *request, struct json *json)
{
    const struct comparison *comparison = request->comparison;
    json_string(json, "baseName", comparison->base.name ? comparison->base.name : "");
    json_format(json, "baseScale", "%.17g", comparison->base.scale);
    json_array(json, "culprits", culprit, &comparison->growths.culprits,
               json_string(json, NULL, culprit->sentence));
    json_array(json, "remarks", remark, &comparison->growths.remarks, json_string(json, NULL, *remark));
    AUTO(arena_free) struct arena arena = {0};
    json_string(json, "verdict", request_base(request) ? comparison_verdict(comparison, &arena) : "");
    json_number(json, "runs", request->runs);
    json_number(json, "baseRuns", comparison->noise.sides[BEFORE].runs);
}

/* Of the opening metric, for all of the profile: no selection on the page has them. */
static void write_margins(const struct write_request *request, struct json *json)
{
    const struct noise *noise = &request->comparison->noise;
    if (!noise_has_runs(noise))
        return;
    struct costs *costs = costs_new(request->profile, &request->view,
                                    (struct costs_options){&request->view.metric, 1, request->base.profile});
    AUTO_FREE struct margin *margins = noise_by_row(noise, costs);
    json_format(json, "wholeMargin", "%.0f", noise_of_whole(noise));
    json_open(json, "margins", '[');
    vector_each (caption, &costs->tree->captions) {
        const struct margin *margin = &margins[caption - costs->tree->captions.items];
        json_open(json, NULL, '[');
        json_string(json, NULL, caption->module);
        json_string(json, NULL, caption->text);
        json_string(json, NULL, caption->qualifier);
        json_format(json, NULL, "%.1f", margin->self);
        json_format(json, NULL, "%.1f", margin->total);
        json_close(json, ']');
    }
    json_close(json, ']');
    costs_free(costs);
}

static void write_times(const struct activity *activity, const struct weights *weights,
                        struct findings *notes, struct json *json)
{
    const bool has_times = activity->ticks.count > 0;
    json_number(json, "fromNs", has_times ? activity->from_ns : 0);
    json_number(json, "bucketNs", has_times ? weights->bucket_ns : 0);
    if (weights->bucket_ns > activity_bucket_ns(activity))
        findings_add(notes,
                     (struct finding){"times in steps of", text_duration((double)weights->bucket_ns).text,
                                      .code = FINDING_HTML_THINNED});
}

static void write_colours(struct json *json)
{
    json_format(json, "rootColour", "\"#%06x\"", flame_colour(NULL));
    json_open(json, "legend", '[');
    for (size_t index = 0; index < FLAME_LEGEND_SIZE; index++)
        json_format(json, NULL, "[\"%s\",\"#%06x\"]", flame_legend[index].name, flame_legend[index].colour);
    json_close(json, ']');
    json_open(json, "scale", '[');
    for (size_t index = 0; index < FLAME_SCALE_SIZE; index++)
        json_format(json, NULL, "\"#%06x\"", flame_scale[index]);
    json_close(json, ']');
    json_open(json, "changeSteps", '[');
    for (size_t index = 0; index < FLAME_CHANGE_STEPS; index++)
        json_format(json, NULL, "%g", flame_change_steps[index]);
    json_close(json, ']');
}

static void write_opening_view(const struct write_request *request, const struct weights *weights,
                               struct json *json)
{
    const struct view *view = &request->view;
    json_open(json, "view", '{');
    json_signed(json, "metric", weights_metric_place(weights, request_series(request)));
    json_bool(json, "bySamples", view->weight == WEIGHT_SAMPLES);
    json_bool(json, "inverted", view->reverse);
    json_close(json, '}');
}

static void write_metrics(const struct call_tree *tree, const struct weights *weights, struct json *json)
{
    json_open(json, "metrics", '[');
    vector_each (listed, &weights->metrics) {
        const struct series *series = &listed->series;
        const struct profile *profile = series->profile;
        const struct metric *metric = &profile->metrics.items[series->metric];
        const bool is_base = profile == tree->base;
        json_open(json, NULL, '{');
        json_string(json, "name", profile_text(profile, metric->name));
        json_string(json, "unit", profile_text(profile, metric->unit));
        json_string(json, "sleeps",
                    metric->kind == METRIC_OFF_CPU ? "all"
                    : series_has_sleep(*series)    ? "some"
                                                   : "none");
        json_bool(json, "countsSamples", metric->counts_samples);
        json_bool(json, "isBase", is_base);
        json_signed(json, "base",
                    is_base ? -1 : weights_metric_place(weights, series_in(tree->base, *series)));
        json_close(json, '}');
    }
    json_close(json, ']');

    struct ipc_metrics ipc;
    if (ipc_find_metrics(tree->profile, &ipc))
        json_format(json, "ipc", "{\"cycles\":%d,\"instructions\":%d,\"grouped\":%s}",
                    weights_metric_place(weights, (struct series){tree->profile, ipc.cycles}),
                    weights_metric_place(weights, (struct series){tree->profile, ipc.instructions}),
                    ipc.read_together ? "true" : "false");
}

static void write_thread(const struct named_thread *thread, struct json *json)
{
    json_open(json, NULL, '[');
    json_string(json, NULL, thread->comm);
    json_signed(json, NULL, thread->pid);
    json_signed(json, NULL, thread->tid);
    labels_each (label, thread->profile, thread->labels) {
        json_open(json, NULL, '[');
        json_string(json, NULL, profile_text(thread->profile, label->key));
        /* As a string, since a script's numbers lose the low bits of an address. */
        if (label->text)
            json_string(json, NULL, profile_text(thread->profile, label->text));
        else
            json_format(json, NULL, "\"%" PRId64 "\"", label->number);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_threads(const struct weights *weights, struct json *json)
{
    json_array(json, "threads", thread, &weights->threads, write_thread(thread, json));
    json_array(
        json, "programs", thread, &weights->threads,
        json_string(json, NULL, text_equal(thread->process_name, thread->comm) ? "" : thread->process_name));
}

void html_write_data(const struct write_request *request, struct output *output)
{
    AUTO(findings_free) struct findings notes = {0};
    struct code_costs *hot = request->embeds_code ? hot_code_new(request_series(request),
                                                                 request->view.weight, request->code, &notes)
                                                  : NULL;
    AUTO_FREE uint32_t *instructions = hot ? code_number_locations(hot) : NULL;
    AUTO(frames_free) struct frames frames = frames_collect(request, instructions);
    AUTO(weights_free) struct weights weights = weights_collect(frames.sites);

    struct json *json = &(struct json){output};
    json_open(json, NULL, '{');
    write_heading(request, json);
    write_comparison(request, json);
    write_margins(request, json);
    write_colours(json);
    write_opening_view(request, &weights, json);
    write_metrics(frames.sites, &weights, json);
    write_threads(&weights, json);
    write_times(&request->profile->activity, &weights, &notes, json);
    frames_write(&frames, json);
    if (request->embeds_source)
        excerpts_write(request, &notes, json);
    if (hot)
        code_write(request, hot, json);
    code_costs_free(hot);
    write_warnings(request, &notes, json);

    json_line(json);
    json_literal(json, "packed", "\"");
    struct packed packed;
    packed_start(&packed, output, request->workers);
    frames_pack(&frames, &packed);
    weights_pack(&weights, &packed);
    packed_finish(&packed);
    output_text(output, "\"");
    json_close(json, '}');

    findings_add_all(request->notes, &notes);
}
