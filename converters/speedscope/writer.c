/*
 * speedscope's own format: a profile of all threads, then one for each thread, busiest first.
 *
 * A thread's samples are in time order. Those of all threads are in the order of the call tree, where a
 * function's stacks lie together, so that even when they are thinned its share is almost exact.
 */
#include "converters/writer.h"
#include "base/text.h"
#include "converters/speedscope/calls.h"
#include "views/timeline/slices.h"

/* Upper bounds for the parts of the file that are not measured. */
enum { PROFILE_BYTES = 176, CALL_BYTES = 112 };

struct document {
    const struct timeline *timeline;
    const struct call_tree *tree;
    span_vector all_threads; /* their length is their weight */
    span_vector coarse;
    uint32_t *stack_bytes; /* by node: the length of its list of frames */
    struct json json;

    /* The stack that was written last, most of which the next one will share. */
    node_id node;
    char *stack;
};

static uint32_t digit_count(uint64_t value)
{
    uint32_t count = 1;
    for (; value >= 10; value /= 10)
        count++;
    return count;
}

/* Returns the longest. */
static uint32_t measure_stacks(struct document *document)
{
    uint32_t longest = 0;
    for (node_id id = 1; id < document->tree->nodes.count; id++) {
        const struct call_node *node = &document->tree->nodes.items[id];
        document->stack_bytes[id] = document->stack_bytes[node->parent] + 1 + digit_count(node->caption);
        longest = MAX(longest, document->stack_bytes[id]);
    }
    return longest;
}

static uint64_t collect_all_threads(struct document *document)
{
    const struct call_tree *tree = document->tree;
    AUTO_FREE uint64_t *weights =
        call_tree_self_weights(tree, (struct series){tree->profile, tree->view.metric}, tree->view.weight);
    uint64_t sum = 0;
    for (node_id node = 0; node < document->tree->nodes.count; node++) {
        if (weights[node]) {
            vector_push(&document->all_threads, (struct span){sum, sum + weights[node], weights[node], node});
            sum = weight_add(sum, weights[node]);
        }
    }
    return sum;
}

/* Coarsens into `document->coarse`. A sample has no time here, so equal neighbours merge even across sleep.
 */
static void prepare_samples(struct document *document, const span_vector *spans, uint64_t resolution)
{
    span_vector *coarse = &document->coarse;
    spans_coarsen(spans, resolution, coarse);
    size_t kept = 0;
    vector_each (span, coarse) {
        if (kept && coarse->items[kept - 1].node == span->node)
            coarse->items[kept - 1].weight = weight_add(coarse->items[kept - 1].weight, span->weight);
        else
            coarse->items[kept++] = *span;
    }
    coarse->count = kept;
}

static uint64_t samples_bytes(struct document *document, const span_vector *spans, uint64_t resolution)
{
    prepare_samples(document, spans, resolution);
    uint64_t bytes = PROFILE_BYTES;
    vector_each (span, &document->coarse)
        bytes += document->stack_bytes[span->node] + digit_count(span->weight) + strlen("],\n,");
    return bytes;
}

static uint64_t bytes_left(const struct document *document)
{
    return TIMELINE_MAX_BYTES - MIN(document->json.bytes, TIMELINE_MAX_BYTES);
}

static bool all_threads_fit(void *context, uint64_t resolution)
{
    struct document *document = context;
    return samples_bytes(document, &document->all_threads, resolution) <= bytes_left(document) / 2;
}

static bool measure_call(void *context, const struct slice *slice)
{
    (void)slice;
    return (*(uint64_t *)context += CALL_BYTES) <= TIMELINE_MAX_BYTES;
}

static bool threads_fit(void *context, uint64_t resolution_ns)
{
    struct document *document = context;
    uint64_t bytes = 0;
    vector_each (track, &document->timeline->tracks) {
        AUTO_FREE char *name = track_name(document->timeline, track);
        struct json measure = {0};
        json_string(&measure, NULL, name);
        bytes += measure.bytes + samples_bytes(document, &track->spans, resolution_ns);
        if (track->calls.count)
            track_each_slice(document->timeline, track, resolution_ns, measure_call, &bytes);
        if (bytes > bytes_left(document))
            return false;
    }
    return true;
}

static void write_frame(struct json *json, const struct caption *caption)
{
    const char *file = *caption->file ? caption->file : caption->module;
    json_line(json);
    json_open(json, NULL, '{');
    json_string(json, "name", caption->text);
    if (*file)
        json_string(json, "file", file);
    if (*caption->file && caption->line)
        json_number(json, "line", caption->line);
    json_close(json, '}');
}

/* Rewrites only the frames that the stack before did not have, from the leaf back. */
static void write_stack(struct document *document, node_id leaf)
{
    const struct call_node *nodes = document->tree->nodes.items;
    for (node_id node = leaf; document->node < node || document->node >= nodes[node].end;
         node = nodes[node].parent) {
        char *at = document->stack + document->stack_bytes[node];
        caption_id caption = nodes[node].caption;
        do
            *--at = (char)('0' + caption % 10);
        while (caption /= 10);
        *--at = nodes[node].parent == ROOT_NODE ? '[' : ',';
    }
    document->node = leaf;
    /* A deeper stack that shares these frames writes over the end again. */
    memcpy(document->stack + document->stack_bytes[leaf], "]", sizeof "]");
    json_line(&document->json);
    json_literal(&document->json, NULL, document->stack);
}

static void write_heading(struct json *json, const char *type, const char *name, const char *unit)
{
    const bool is_known =
        text_is_any(unit, TEXTS("nanoseconds", "microseconds", "milliseconds", "seconds", "bytes"));
    json_line(json);
    json_open(json, NULL, '{');
    json_string(json, "type", type);
    json_string(json, "unit", is_known ? unit : "none");
    json_string(json, "name", name);
}

static void write_sampled(struct document *document, const char *name, const span_vector *spans,
                          uint64_t resolution)
{
    struct json *json = &document->json;
    const struct view *view = &document->tree->view;
    prepare_samples(document, spans, resolution);
    write_heading(json, "sampled", name, view_unit(view, document->tree->profile, view->metric));
    json_array(json, "samples", span, &document->coarse, write_stack(document, span->node));
    json_array(json, "weights", span, &document->coarse, json_number(json, NULL, span->weight));
    uint64_t sum = 0;
    vector_each (span, &document->coarse)
        sum = weight_add(sum, span->weight);
    json_number(json, "startValue", 0);
    json_number(json, "endValue", sum);
    json_close(json, '}');
}

static int compare_busiest_first(const void *left, const void *right)
{
    const struct track *a = *(const void *const *)left, *b = *(const void *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a, b);
}

static void write_threads(struct document *document, uint64_t resolution_ns)
{
    AUTO_FREE VECTOR(const void *) sorted = {0};
    vector_each (track, &document->timeline->tracks)
        vector_push(&sorted, track);
    vector_sort(&sorted, compare_busiest_first);
    for (size_t index = 0; index < sorted.count; index++) {
        const struct track *track = sorted.items[index];
        AUTO_FREE char *comm = track_name(document->timeline, track);
        AUTO_FREE char *name = track->tid < 0
                                   ? string_format("%s", comm)
                                   : string_format("%s (pid %d, tid %d)", comm, track->pid, track->tid);
        if (track->calls.count) {
            write_heading(&document->json, "evented", name, "nanoseconds");
            speedscope_write_calls(document->timeline, track, resolution_ns, &document->json);
        } else {
            write_sampled(document, name, &track->spans, resolution_ns);
        }
    }
}

static void write_all_threads(struct document *document, const struct write_request *request)
{
    const uint64_t total = collect_all_threads(document);
    bool can_fit = true; /* in its half; the threads tell if the whole file cannot */
    const uint64_t resolution =
        request->resolution_ns ? finest_resolution_ns(total, all_threads_fit, document, &can_fit) : 0;
    if (resolution)
        findings_add(request->notes, (struct finding){.code = FINDING_SPEEDSCOPE_THINNED,
                                                      .size = resolution,
                                                      .detail = view_unit(&request->view, request->profile,
                                                                          request->view.metric)});
    write_sampled(document, "All threads", &document->all_threads, resolution);
}

static bool write_speedscope(const struct write_request *request, struct output *output, struct error *error)
{
    (void)error;
    const struct profile *profile = request->profile;
    struct timeline *timeline =
        timeline_new(profile, &request->view, (struct timeline_options){CAPTION_BY_TEXT_AND_MODULE});
    AUTO_FREE uint32_t *stack_bytes = memory_new(timeline->tree->nodes.count, sizeof *stack_bytes);
    struct document document = {timeline, timeline->tree, .stack_bytes = stack_bytes, .json = {output}};
    document.stack = memory_new(measure_stacks(&document) + sizeof "]", 1);

    struct json *json = &document.json;
    json_open(json, NULL, '{');
    json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_string(json, "exporter", "perfconv");
    json_string(json, "name", profile_text(profile, profile->metrics.items[request->view.metric].name));
    /* A lone thread says all that "All threads" does, and in time order. */
    json_number(json, "activeProfileIndex", timeline->tracks.count == 1);
    json_open(json, "shared", '{');
    json_array(json, "frames", caption, &timeline->tree->captions, write_frame(json, caption));
    json_close(json, '}');
    json_open(json, "profiles", '[');
    write_all_threads(&document, request);
    write_threads(&document,
                  timeline_resolution_ns(timeline, request->resolution_ns,
                                         (struct fitting){threads_fit, &document, "speedscope file",
                                                          FINDING_SPEEDSCOPE_COARSENED, request->notes}));
    json_close(json, ']');
    json_close(json, '}');

    free(document.stack);
    vector_free(&document.all_threads);
    vector_free(&document.coarse);
    timeline_free(timeline);
    return true;
}

const struct writer speedscope_writer = {
    .name = "speedscope",
    .suffixes = {{"speedscope.json"}},
    .uses_times = true,
    .one_metric = true,
    .write = write_speedscope,
};
