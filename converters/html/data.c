#include "converters/html/data.h"

#include "base/text.h"
#include "converters/html/weights.h"
#include "views/flame_style.h"
#include "views/ipc.h"
#include "views/wording.h"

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
    output_text(output, ",\n\"warnings\":[");
    struct arena arena = {0};
    string_vector warnings = {0};
    findings_warnings(request->findings, &warnings, &arena);
    vector_each (warning, &warnings)
        write_string(output, warning == warnings.items ? "" : ",", *warning);
    vector_free(&warnings);
    arena_free(&arena);
    output_text(output, "],\n");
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
    vector_each (series, &weights->metrics) {
        const struct profile *profile = series->profile;
        const struct metric *metric = &profile->metrics.items[series->metric];
        const bool is_base = profile == tree->base;
        output_text(output, series == weights->metrics.items ? "" : ",");
        write_string(output, "{\"name\":", profile_text(profile, metric->name));
        write_string(output, ",\"unit\":", profile_text(profile, metric->unit));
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
    output_text(output, "],\n");
}

/* A form that is no shorter than the one before it is written as "". */
static void write_abbreviation(const char *name, struct output *output)
{
    const struct flame_abbreviation shorter = flame_abbreviate(name);
    write_string(output, ",", text_equal(shorter.scoped, name) ? "" : shorter.scoped);
    write_string(output, ",", shorter.unscoped == shorter.scoped ? "" : shorter.unscoped);
    free(shorter.scoped);
}

/* Modules and files recur, so captions refer to a list of them. */
static void write_captions(const struct captions *captions, struct output *output)
{
    struct string_table paths = {0};
    output_text(output, "\"captions\":[");
    vector_each (caption, captions) {
        write_string(output, caption == captions->items ? "\n[" : ",\n[", caption->text);
        write_abbreviation(caption->text, output);
        const string_id module = string_intern(&paths, caption->module);
        const string_id file = string_intern(&paths, caption->file);
        output_format(output, ",\"%s\",\"#%06x\",%u,%u,%u]", frame_kind_name(caption->kind),
                      flame_colour(caption), module, file, caption->line);
    }
    output_text(output, "],\n\"paths\":[");
    for (string_id id = 0; id < string_count(&paths); id++)
        write_string(output, id ? "," : "", string_text(&paths, id));
    output_text(output, "],\n");
    string_table_free(&paths);
}

static void pack_nodes(const struct call_tree *tree, struct packed *packed)
{
    const struct call_node *nodes = tree->nodes.items;
    packed_add(packed, tree->nodes.count);
    for (node_id node = ROOT_NODE + 1; node < tree->nodes.count; node++) {
        packed_add(packed, nodes[node - 1].depth + 1 - nodes[node].depth);
        packed_add(packed, nodes[node].caption);
    }
}

void html_write_data(const struct write_request *request, struct output *output)
{
    struct view view = request->view;
    view.reverse = false; /* the page inverts the tree itself */
    struct call_tree *tree = call_tree_new(
        request->profile, &view,
        (struct call_tree_options){flame_identity(request->base), .base = request->base.profile});
    struct weights weights = weights_collect(tree);

    output_text(output, "{");
    write_heading(request, output);
    write_colours(output);
    write_opening_view(request, &weights, output);
    write_metrics(tree, &weights, output);
    write_threads(&weights, output);
    write_captions(&tree->captions, output);

    output_text(output, "\"packed\":\"");
    struct packed packed;
    packed_start(&packed, output, request->workers);
    pack_nodes(tree, &packed);
    weights_pack(&weights, &packed);
    packed_finish(&packed);
    output_text(output, "\"}");

    weights_free(&weights);
    call_tree_free(tree);
}
