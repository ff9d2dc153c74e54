/*
 * Chrome's trace event JSON, for Perfetto, DevTools and speedscope.
 *
 * Viewers add `ts` and `dur` as doubles, and drop a slice that sticks out of its parent by a rounding error.
 * Times are therefore written as whole ticks of 1/4096 microsecond, which doubles add exactly and which round
 * back to the true nanoseconds. Every event starts one tick late, because speedscope muddles a start and an
 * end at the same moment, and DevTools overlooks time 0.
 */
#include <inttypes.h>

#include "base/text.h"
#include "converters/writer.h"
#include "io/json.h"
#include "views/costs/ipc.h"
#include "views/timeline/slices.h"

enum { TICKS_PER_MICROSECOND = 4096, TICK_DECIMALS = 12, TICK_IN_DECIMALS = 244140625 };

/* Above every real task id: stands for the tasks that have none of their own. */
enum { FIRST_UNUSED_TASK_ID = 1 << 22 };

/* Slices are too many to measure exactly. These bound their parts. */
enum { TIMES_BYTES = 64, ARGUMENTS_BYTES = 112 };

/* The trace is walked to measure it, and then to write it. */
struct trace {
    struct timeline *timeline;
    const struct profile *profile;
    struct ipc_slots slots;
    struct string_table fragments; /* JSON that is needed again and again */
    string_id *fragment_of_caption;
    char_vector task; /* the pid and tid of the current track */
    struct json json;
};

struct fixed_point {
    uint64_t microseconds;
    int32_t ticks;
};

static struct fixed_point to_fixed_point(uint64_t time_ns)
{
    return (struct fixed_point){time_ns / 1000,
                                (int32_t)((time_ns % 1000 * TICKS_PER_MICROSECOND + 500) / 1000)};
}

/* `ticks` may be negative, by less than a microsecond. */
static void write_microseconds(struct json *json, const char *key, uint64_t microseconds, int32_t ticks)
{
    const uint64_t fraction = (uint64_t)(ticks < 0 ? ticks + TICKS_PER_MICROSECOND : ticks);
    json_decimal(json, key, microseconds - (ticks < 0), fraction * TICK_IN_DECIMALS, TICK_DECIMALS);
}

static void open_event(struct trace *trace)
{
    json_line(&trace->json);
    json_open(&trace->json, NULL, '{');
    json_literal(&trace->json, NULL, trace->task.items);
}

static void open_event_at(struct trace *trace, uint64_t time_ns)
{
    const struct fixed_point start = to_fixed_point(time_ns);
    open_event(trace);
    write_microseconds(&trace->json, "ts", start.microseconds, start.ticks + 1);
}

static void close_arguments_and_event(struct json *json)
{
    json_close(json, '}');
    json_close(json, '}');
}

/* Viewers know a task by its number alone, so a later process with one gets a multiple of this added. */
enum { REUSED_ID_STEP = 1 << 23 };

static void select_thread(struct trace *trace, const struct thread *thread, int32_t cpu)
{
    const int64_t step = (int64_t)thread->pid_reuse * REUSED_ID_STEP;
    trace->task.count = 0;
    text_append(&trace->task, "\"pid\":%" PRId64 ",\"tid\":%" PRId64,
                step + (thread->pid < 0 ? FIRST_UNUSED_TASK_ID : thread->pid),
                step + (thread->tid > 0 ? thread->tid : (int64_t)FIRST_UNUSED_TASK_ID + 1 + cpu));
}

/* The end of a slice's event, from its category to its name. */
static string_id caption_fragment(struct trace *trace, node_id node)
{
    const struct call_tree *tree = trace->timeline->tree;
    string_id *fragment = &trace->fragment_of_caption[tree->nodes.items[node].caption];
    if (!*fragment) {
        const struct caption *caption = call_tree_caption(tree, node);
        AUTO_FREE char *name = text_escape(caption->text, TEXT_JSON);
        AUTO_FREE char *text = string_format("\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\"",
                                             frame_kind_name(caption->kind), name);
        *fragment = string_intern(&trace->fragments, text);
    }
    return *fragment;
}

static void write_call_arguments(struct json *json, const struct call *call, struct ipc_slots slots)
{
    const uint64_t instructions = slots.instructions ? call->counts[slots.instructions - 1] : 0;
    const uint64_t cycles = slots.cycles ? call->counts[slots.cycles - 1] : 0;
    json_open(json, "args", '{');
    json_number(json, "instructions", instructions);
    if (cycles) {
        json_number(json, "cycles", cycles);
        json_format(json, "ipc", "%.2f", (double)instructions / (double)cycles);
    }
    json_close(json, '}');
}

static bool add_slice(void *context, const struct slice *slice)
{
    struct trace *trace = context;
    struct json *json = &trace->json;
    const string_id fragment = caption_fragment(trace, slice->node);
    if (!json->output) {
        json->bytes += trace->task.count + TIMES_BYTES + string_length(&trace->fragments, fragment) +
                       (slice->call ? ARGUMENTS_BYTES : 0);
        return json->bytes <= TIMELINE_MAX_BYTES;
    }
    const struct fixed_point start = to_fixed_point(slice->start_ns), end = to_fixed_point(slice->end_ns);
    open_event_at(trace, slice->start_ns);
    write_microseconds(json, "dur", end.microseconds - start.microseconds, end.ticks - start.ticks - 1);
    json_literal(json, NULL, string_text(&trace->fragments, fragment));
    if (slice->call)
        write_call_arguments(json, slice->call, trace->slots);
    json_close(json, '}');
    return true;
}

/* An instant has no stack in which their frame could show. */
static void add_fields(struct json *json, const struct call_tree *tree, node_id node)
{
    for (; tree->view.field_keys.count && node != ROOT_NODE; node = tree->nodes.items[node].parent)
        if (call_tree_caption(tree, node)->kind == FRAME_GROUP)
            json_string(json, "fields", call_tree_caption(tree, node)->text);
}

static void add_instants(struct trace *trace, const struct track *track, uint64_t resolution_ns)
{
    struct json *json = &trace->json;
    AUTO_FREE span_vector spans = {0};
    spans_coarsen(&track->spans, resolution_ns, &spans);
    vector_each (span, &spans) {
        open_event_at(trace, span->start_ns);
        json_literal(json, NULL, "\"ph\":\"I\",\"s\":\"t\",\"cat\":\"event\"");
        json_string(json, "name",
                    profile_text(trace->profile, trace->profile->metrics.items[track->metric].name));
        json_open(json, "args", '{');
        json_string(json, "function", call_tree_caption(trace->timeline->tree, span->node)->text);
        json_number(json, "weight", span->weight);
        add_fields(json, trace->timeline->tree, span->node);
        close_arguments_and_event(json);
    }
}

static void write_name(struct trace *trace, const char *kind, const char *name)
{
    open_event(trace);
    json_literal(&trace->json, NULL, "\"ts\":0,\"ph\":\"M\",\"cat\":\"__metadata\"");
    json_string(&trace->json, "name", kind);
    json_open(&trace->json, "args", '{');
    json_string(&trace->json, "name", name);
    close_arguments_and_event(&trace->json);
}

/* Names the process and the thread, unless the track before has. */
static void write_names(struct trace *trace, const struct track *track)
{
    const bool starts_process = track == trace->timeline->tracks.items || track[-1].pid != track->pid ||
                                track[-1].pid_reuse != track->pid_reuse;
    const string_id process = trace->profile->threads.items[track->thread].process_name;
    AUTO_FREE char *name = track_name(trace->timeline, track);
    if (starts_process)
        write_name(trace, "process_name", process ? profile_text(trace->profile, process) : name);
    if (starts_process || track[-1].tid != track->tid || track[-1].cpu != track->cpu)
        write_name(trace, "thread_name", name);
}

static bool add_tracks(struct trace *trace, uint64_t resolution_ns)
{
    const struct timeline *timeline = trace->timeline;
    vector_each (track, &timeline->tracks) {
        select_thread(trace, &trace->profile->threads.items[track->thread], track->cpu);
        write_names(trace, track);
        if (trace->profile->metrics.items[track->metric].kind == METRIC_INSTANT)
            add_instants(trace, track, resolution_ns);
        else if (!track_each_slice(timeline, track, resolution_ns, add_slice, trace))
            return false;
    }
    return true;
}

static void write_losses(struct trace *trace)
{
    vector_each (loss, &trace->timeline->losses) {
        select_thread(trace, &trace->profile->threads.items[loss->thread], -1);
        open_event_at(trace, loss->time_ns);
        json_literal(&trace->json, NULL,
                     "\"ph\":\"I\",\"s\":\"g\",\"cat\":\"lost\",\"name\":\"lost records\"");
        json_open(&trace->json, "args", '{');
        json_number(&trace->json, "count", loss->count);
        close_arguments_and_event(&trace->json);
    }
}

static bool add_document(void *context, uint64_t resolution_ns)
{
    struct trace *trace = context;
    struct json *json = &trace->json;
    *json = (struct json){json->output};
    json_open(json, NULL, '{');
    json_string(json, "displayTimeUnit", "ns");
    json_open(json, "traceEvents", '[');
    json_line(json);
    json_format(json, NULL,
                "{\"pid\":0,\"tid\":0,\"ts\":0,\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"perfconv\","
                "\"args\":{\"resolution_ns\":%" PRIu64 "}}",
                resolution_ns);
    if (!add_tracks(trace, resolution_ns))
        return false;
    write_losses(trace);
    json_close(json, ']');
    json_close(json, '}');
    return json->bytes <= TIMELINE_MAX_BYTES;
}

static void write_trace(struct timeline *timeline, const struct write_request *request, struct output *output)
{
    AUTO_FREE string_id *fragment_of_caption = memory_new(timeline->tree->captions.count, sizeof(string_id));
    struct trace trace = {timeline, request->profile, ipc_find_slots(request->profile),
                          .fragment_of_caption = fragment_of_caption};
    const uint64_t resolution_ns = timeline_resolution_ns(
        timeline, request->resolution_ns,
        (struct fitting){add_document, &trace, "Chrome trace", FINDING_CHROME_COARSENED, request->notes});

    trace.json.output = output;
    add_document(&trace, resolution_ns);
    string_table_free(&trace.fragments);
    vector_free(&trace.task);
}

static bool write_chrome(const struct write_request *request, struct output *output, struct error *error)
{
    struct timeline *timeline =
        timeline_new(request->profile, &request->view,
                     (struct timeline_options){CAPTION_BY_TEXT_MODULE_KIND, .shows_times = true});
    const bool can_show = timeline_review(timeline, request->notes);
    if (can_show)
        write_trace(timeline, request, output);
    timeline_free(timeline);
    const char *cure = "record with perf record -T, or make the archive with --timestamps";
    vector_each (finding, &request->profile->findings)
        if (finding->code == FINDING_TRACE_WITHOUT_TIMES)
            cure = "record the Intel PT trace without tsc=0";
    return can_show ||
           FAIL(error, "a Chrome trace needs the time of each sample, and the input has none; %s", cure);
}

const struct writer chrome_writer = {
    .name = "chrome",
    .suffixes = {{".json"}},
    .uses_times = true,
    .one_metric = true,
    .write = write_chrome,
};
