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
#include "views/costs/ipc.h"
#include "views/timeline/slices.h"

enum { TICKS_PER_MICROSECOND = 4096, TICK_DECIMALS = 12, TICK_IN_DECIMALS = 244140625 };

/* Above every real task id: stands for the tasks that have none of their own. */
enum { FIRST_UNUSED_TASK_ID = 1 << 22 };

/* Upper bounds for the parts of the file that are not measured. */
enum { TIMES_BYTES = 64, ARGUMENTS_BYTES = 112, INSTANT_BYTES = 72, NAME_BYTES = 80, LOSS_BYTES = 192 };

/* The trace is walked to measure it, and then to write it. */
struct trace {
    struct timeline *timeline;
    const struct profile *profile;
    struct ipc_slots slots;
    struct string_table fragments; /* JSON that is needed again and again */
    string_id *fragment_of_caption;
    char_vector opening;   /* how every event of the current track begins */
    struct output *output; /* NULL while measuring */
    uint64_t bytes;        /* measured so far */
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
static void write_microseconds(struct output *output, uint64_t microseconds, int32_t ticks)
{
    output_u64(output, microseconds - (ticks < 0));
    uint64_t decimals = (uint64_t)(ticks < 0 ? ticks + TICKS_PER_MICROSECOND : ticks) * TICK_IN_DECIMALS;
    char text[1 + TICK_DECIMALS] = {'.'};
    for (size_t at = TICK_DECIMALS; at > 0; at--, decimals /= 10)
        text[at] = (char)('0' + decimals % 10);
    output_write(output, text, sizeof text);
}

static void write_start(struct trace *trace, uint64_t time_ns)
{
    const struct fixed_point start = to_fixed_point(time_ns);
    output_write(trace->output, trace->opening.items, trace->opening.count);
    output_text(trace->output, "\"ts\":");
    write_microseconds(trace->output, start.microseconds, start.ticks + 1);
}

/* Viewers know a task by its number alone, so a later process with one gets a multiple of this added. */
enum { REUSED_ID_STEP = 1 << 23 };

static void select_thread(struct trace *trace, const struct thread *thread, int32_t cpu)
{
    const int64_t step = (int64_t)thread->pid_reuse * REUSED_ID_STEP;
    trace->opening.count = 0;
    text_append(&trace->opening, ",\n{\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",",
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
        AUTO_FREE char *text = string_format(",\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\"",
                                             frame_kind_name(caption->kind), name);
        *fragment = string_intern(&trace->fragments, text);
    }
    return *fragment;
}

static void write_call_arguments(struct output *output, const struct call *call, struct ipc_slots slots)
{
    const uint64_t instructions = slots.instructions ? call->counts[slots.instructions - 1] : 0;
    const uint64_t cycles = slots.cycles ? call->counts[slots.cycles - 1] : 0;
    output_text(output, ",\"args\":{\"instructions\":");
    output_u64(output, instructions);
    if (cycles) {
        output_text(output, ",\"cycles\":");
        output_u64(output, cycles);
        output_format(output, ",\"ipc\":%.2f", (double)instructions / (double)cycles);
    }
    output_text(output, "}");
}

static bool add_slice(void *context, const struct slice *slice)
{
    struct trace *trace = context;
    const string_id fragment = caption_fragment(trace, slice->node);
    const size_t length = string_length(&trace->fragments, fragment);
    if (!trace->output) {
        trace->bytes += trace->opening.count + TIMES_BYTES + length + (slice->call ? ARGUMENTS_BYTES : 0);
        return trace->bytes <= TIMELINE_MAX_BYTES;
    }
    const struct fixed_point start = to_fixed_point(slice->start_ns), end = to_fixed_point(slice->end_ns);
    write_start(trace, slice->start_ns);
    output_text(trace->output, ",\"dur\":");
    write_microseconds(trace->output, end.microseconds - start.microseconds, end.ticks - start.ticks - 1);
    output_write(trace->output, string_text(&trace->fragments, fragment), length);
    if (slice->call)
        write_call_arguments(trace->output, slice->call, trace->slots);
    output_text(trace->output, "}");
    return true;
}

static void add_instants(struct trace *trace, const struct track *track, uint64_t resolution_ns)
{
    const struct metric *metric = &trace->profile->metrics.items[track->metric];
    AUTO_FREE char *event = text_escape(profile_text(trace->profile, metric->name), TEXT_JSON);
    AUTO_FREE char *middle = string_format(
        ",\"ph\":\"I\",\"s\":\"t\",\"cat\":\"event\",\"name\":\"%s\",\"args\":{\"function\":", event);
    span_vector spans = {0};
    spans_coarsen(&track->spans, resolution_ns, &spans);
    vector_each (span, &spans) {
        const char *function = call_tree_caption(trace->timeline->tree, span->node)->text;
        if (!trace->output) {
            trace->bytes +=
                trace->opening.count + INSTANT_BYTES + strlen(middle) + timeline_string_bytes(function);
            continue;
        }
        write_start(trace, span->start_ns);
        output_text(trace->output, middle);
        output_json_string(trace->output, function);
        output_text(trace->output, ",\"weight\":");
        output_u64(trace->output, span->weight);
        output_text(trace->output, "}}");
    }
    vector_free(&spans);
}

static void write_name(struct trace *trace, const char *kind, const char *name)
{
    if (!trace->output) {
        trace->bytes += trace->opening.count + NAME_BYTES + timeline_string_bytes(name);
        return;
    }
    output_write(trace->output, trace->opening.items, trace->opening.count);
    output_format(trace->output, "\"ts\":0,\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"%s\",", kind);
    output_text(trace->output, "\"args\":{\"name\":");
    output_json_string(trace->output, name);
    output_text(trace->output, "}}");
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

static bool add_tracks(void *context, uint64_t resolution_ns)
{
    struct trace *trace = context;
    const struct timeline *timeline = trace->timeline;
    trace->bytes = (timeline->losses.count + 1) * LOSS_BYTES; /* and the heading */
    vector_each (track, &timeline->tracks) {
        select_thread(trace, &trace->profile->threads.items[track->thread], track->cpu);
        write_names(trace, track);
        if (trace->profile->metrics.items[track->metric].kind == METRIC_INSTANT)
            add_instants(trace, track, resolution_ns);
        else if (!track_each_slice(timeline, track, resolution_ns, add_slice, trace))
            return false;
    }
    return trace->bytes <= TIMELINE_MAX_BYTES;
}

static void write_losses(struct trace *trace)
{
    vector_each (loss, &trace->timeline->losses) {
        select_thread(trace, &trace->profile->threads.items[loss->thread], -1);
        write_start(trace, loss->time_ns);
        output_format(trace->output,
                      ",\"ph\":\"I\",\"s\":\"g\",\"cat\":\"lost\",\"name\":\"lost records\","
                      "\"args\":{\"count\":%" PRIu64 "}}",
                      loss->count);
    }
}

static void write_trace(struct timeline *timeline, const struct write_request *request, struct output *output)
{
    AUTO_FREE string_id *fragment_of_caption = memory_new(timeline->tree->captions.count, sizeof(string_id));
    struct trace trace = {timeline, request->profile, ipc_find_slots(request->profile),
                          .fragment_of_caption = fragment_of_caption};
    const uint64_t resolution_ns = timeline_resolution_ns(
        timeline, request->resolution_ns,
        (struct fitting){add_tracks, &trace, "Chrome trace", FINDING_CHROME_COARSENED, request->notes});

    trace.output = output;
    output_format(output,
                  "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"pid\":0,\"tid\":0,\"ts\":0,\"ph\":\"M\","
                  "\"cat\":\"__metadata\",\"name\":\"perfconv\",\"args\":{\"resolution_ns\":%" PRIu64 "}}",
                  resolution_ns);
    add_tracks(&trace, resolution_ns);
    write_losses(&trace);
    output_text(output, "\n]}\n");
    string_table_free(&trace.fragments);
    vector_free(&trace.opening);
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
