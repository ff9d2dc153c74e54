#include "converters/firefox/threads.h"

#include "base/text.h"
#include "views/timeline/slices.h"

struct sample_row {
    uint64_t delta_ns; /* since the row before */
    uint64_t cpu_ns;   /* likewise */
    uint64_t weight;
    uint32_t stack;
};

struct marker_row {
    uint64_t time_ns, amount;
    uint32_t name;
    uint32_t stack; /* NO_ID for a loss */
};

struct thread_writer {
    const struct timeline *timeline;
    const struct profile *profile;
    uint64_t resolution_ns;
    struct firefox_tables *tables;
    struct json *json;
    span_vector coarse;
    VECTOR(struct sample_row) samples;
    VECTOR(struct marker_row) markers;
};

static bool shows_cpu_use(const struct timeline *timeline)
{
    const enum metric_kind kind = timeline->tree->profile->metrics.items[timeline->tree->view.metric].kind;
    return timeline->has_times && kind != METRIC_OFF_CPU && kind != METRIC_INSTANT;
}

static bool starts_thread(const struct timeline *timeline, const struct track *track)
{
    return track == timeline->tracks.items || memcmp(track - 1, track, offsetof(struct track, metric)) != 0;
}

/* By its place among the threads. */
static size_t busiest_thread(const struct timeline *timeline)
{
    size_t threads = 0, busiest = 0;
    uint64_t most = 0;
    vector_each (track, &timeline->tracks) {
        threads += starts_thread(timeline, track);
        if (track->metric == timeline->tree->view.metric && track->weight > most) {
            most = track->weight;
            busiest = threads - 1;
        }
    }
    return busiest;
}

/* The viewer gives the last sample this length, and converts counts of samples to times by it. */
static uint64_t interval_ns(const struct timeline *timeline)
{
    uint64_t length_ns = 0, count = 0;
    vector_each (track, &timeline->tracks) {
        if (track->metric != timeline->tree->view.metric)
            continue;
        vector_each (span, &track->spans)
            length_ns = weight_add(length_ns, span->end_ns - span->start_ns);
        count += track->spans.count;
    }
    return length_ns ? MAX(length_ns / count, 1) : 1000000;
}

void firefox_describe_threads(const struct timeline *timeline, struct json *json)
{
    write_milliseconds(json, "interval", interval_ns(timeline));
    json_format(json, "initialSelectedThreads", "[%zu]", busiest_thread(timeline));
    if (shows_cpu_use(timeline))
        json_literal(json, "sampleUnits",
                     "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
    json_literal(json, "markerSchema",
                 "[{\"name\":\"Event\",\"display\":[\"marker-chart\",\"marker-table\"],"
                 "\"tableLabel\":\"{marker.data.function}\",\"fields\":["
                 "{\"key\":\"function\",\"label\":\"Function\",\"format\":\"unique-string\"},"
                 "{\"key\":\"weight\",\"label\":\"Weight\",\"format\":\"integer\"}]},"
                 "{\"name\":\"Loss\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
                 "\"tableLabel\":\"{marker.data.count}\",\"fields\":["
                 "{\"key\":\"count\",\"label\":\"Records\",\"format\":\"integer\"}]}]");
}

/* The viewer stretches a sample to the next one. So one with no stack and no weight begins each gap. */
static void add_samples(struct thread_writer *writer)
{
    uint64_t clock_ns = 0, cpu_ns = 0;
    vector_each (span, &writer->coarse) {
        const uint32_t stack = firefox_stack(writer->tables, span->node);
        vector_push(&writer->samples,
                    (struct sample_row){span->start_ns - clock_ns, cpu_ns, span->weight, stack});
        const uint64_t length_ns = span->end_ns - span->start_ns;
        clock_ns = span->start_ns;
        cpu_ns = span->samples && firefox_category(writer->tables, stack) != CATEGORY_WAITING ? length_ns : 0;
        if (length_ns && (span == vector_last(&writer->coarse) || span[1].start_ns > span->end_ns)) {
            vector_push(&writer->samples, (struct sample_row){length_ns, cpu_ns, 0, NO_ID});
            clock_ns = span->end_ns;
            cpu_ns = 0;
        }
    }
}

static void add_track(struct thread_writer *writer, const struct track *track)
{
    const struct metric *metric = &writer->profile->metrics.items[track->metric];
    spans_coarsen(&track->spans, writer->resolution_ns, &writer->coarse);
    if (track->metric == writer->timeline->tree->view.metric)
        add_samples(writer);
    if (metric->kind != METRIC_INSTANT)
        return;
    const uint32_t name = firefox_string(writer->tables, profile_text(writer->profile, metric->name));
    vector_each (span, &writer->coarse)
        if (span->samples)
            vector_push(&writer->markers, (struct marker_row){span->start_ns, span->weight, name,
                                                              firefox_stack(writer->tables, span->node)});
}

static void add_losses(struct thread_writer *writer)
{
    vector_each (loss, &writer->timeline->losses)
        vector_push(&writer->markers,
                    (struct marker_row){loss->time_ns, loss->count,
                                        firefox_string(writer->tables, "lost records"), NO_ID});
}

static void write_samples(const struct thread_writer *writer)
{
    struct json *json = writer->json;
    const struct view *view = &writer->timeline->tree->view;
    const char *unit = view_unit(view, writer->profile, view->metric);
    const uint64_t unit_ns = writer->timeline->unit_ns;
    open_table(json, "samples", writer->samples.count);
    json_string(json, "weightType", unit_ns ? "tracing-ms" : text_equal(unit, "bytes") ? "bytes" : "samples");
    json_array(json, "stack", row, &writer->samples, write_index(json, row->stack));
    json_array(json, "timeDeltas", row, &writer->samples, write_milliseconds(json, NULL, row->delta_ns));
    json_array(
        json, "weight", row, &writer->samples,
        (unit_ns ? write_milliseconds : json_number)(json, NULL, weight_times(row->weight, MAX(unit_ns, 1))));
    if (shows_cpu_use(writer->timeline))
        json_array(json, "threadCPUDelta", row, &writer->samples, json_number(json, NULL, row->cpu_ns));
    json_close(json, '}');
}

static void write_marker_data(const struct thread_writer *writer, const struct marker_row *marker)
{
    struct json *json = writer->json;
    const bool is_loss = marker->stack == NO_ID;
    json_open(json, NULL, '{');
    json_literal(json, "type", is_loss ? "\"Loss\"" : "\"Event\"");
    json_number(json, is_loss ? "count" : "weight", marker->amount);
    if (!is_loss) {
        json_number(json, "function", firefox_function_name(writer->tables, marker->stack));
        json_open(json, "cause", '{');
        json_number(json, "stack", marker->stack);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_markers(const struct thread_writer *writer)
{
    struct json *json = writer->json;
    open_table(json, "markers", writer->markers.count);
    json_array(json, "name", row, &writer->markers, json_number(json, NULL, row->name));
    json_array(json, "startTime", row, &writer->markers, write_milliseconds(json, NULL, row->time_ns));
    json_array(json, "data", row, &writer->markers, write_marker_data(writer, row));
    json_array(json, "category", row, &writer->markers,
               json_number(json, NULL, row->stack == NO_ID ? CATEGORY_OTHER : CATEGORY_KERNEL));
    write_constant_column(json, "endTime", "null", writer->markers.count);
    write_constant_column(json, "phase", "0", writer->markers.count); /* an instant */
    json_close(json, '}');
}

/* The viewer knows a task by its id alone, so one that was used before gets a suffix. */
static void write_task_id(struct json *json, const char *key, int32_t id, uint32_t reuse, int32_t cpu)
{
    AUTO_FREE char_vector text = {0};
    text_append(&text, "%d", MAX(id, 0));
    if (reuse)
        text_append(&text, ".%u", reuse);
    if (cpu >= 0)
        text_append(&text, ".cpu%d", cpu);
    json_string(json, key, text.items);
}

static void write_thread(const struct thread_writer *writer, const struct track *track)
{
    struct json *json = writer->json;
    const string_id process = writer->profile->threads.items[track->thread].process_name;
    AUTO_FREE char *name = track_name(writer->timeline, track);
    json_line(json);
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_string(json, "processName", process ? profile_text(writer->profile, process) : name);
    write_task_id(json, "pid", track->pid, track->pid_reuse, -1);
    write_task_id(json, "tid", track->tid, track->pid_reuse, track->cpu);
    json_bool(json, "isMainThread", track->pid == track->tid && track->cpu < 0);
    json_literal(json, NULL,
                 "\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
                 "\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[]");
    write_samples(writer);
    write_markers(writer);
    json_close(json, '}');
}

void firefox_write_threads(const struct timeline *timeline, uint64_t resolution_ns,
                           struct firefox_tables *tables, struct json *json)
{
    struct thread_writer writer = {timeline, timeline->tree->profile, resolution_ns, tables, json};
    const struct track *tracks = timeline->tracks.items;
    const size_t busiest = busiest_thread(timeline);
    json_open(json, "threads", '[');
    for (size_t first = 0, end = 0, thread = 0;
         first < timeline->tracks.count && (json->output || json->bytes <= TIMELINE_MAX_BYTES);
         first = end, thread++) {
        writer.samples.count = writer.markers.count = 0;
        do
            add_track(&writer, &tracks[end++]);
        while (end < timeline->tracks.count && !starts_thread(timeline, &tracks[end]));
        /* A loss is of any thread, and this one is in view when the file opens. */
        if (thread == busiest)
            add_losses(&writer);
        write_thread(&writer, &tracks[first]);
    }
    json_close(json, ']');
    vector_free(&writer.coarse);
    vector_free(&writer.samples);
    vector_free(&writer.markers);
}
