#include "converters/speedscope/calls.h"

#include "views/timeline/slices.h"

struct event_writer {
    const struct call_tree *tree;
    struct json *json;
    VECTOR(struct slice) open;
    uint64_t last_ns;
};

static void write_event(struct event_writer *events, const char *type, node_id node, uint64_t time_ns)
{
    json_line(events->json);
    json_open(events->json, NULL, '{');
    json_literal(events->json, "type", type);
    json_number(events->json, "frame", events->tree->nodes.items[node].caption);
    json_number(events->json, "at", time_ns);
    json_close(events->json, '}');
    events->last_ns = time_ns;
}

static void close_calls(struct event_writer *events, uint32_t depth)
{
    while (events->open.count > depth) {
        const struct slice *call = &events->open.items[--events->open.count];
        write_event(events, "\"C\"", call->node, call->end_ns);
    }
}

static bool open_call(void *context, const struct slice *call)
{
    struct event_writer *events = context;
    close_calls(events, call->depth);
    write_event(events, "\"O\"", call->node, call->start_ns);
    vector_push(&events->open, *call);
    return true;
}

void speedscope_write_calls(const struct timeline *timeline, const struct track *track,
                            uint64_t resolution_ns, struct json *json)
{
    struct event_writer events = {timeline->tree, json};
    json_open(json, "events", '[');
    track_each_slice(timeline, track, resolution_ns, open_call, &events);
    close_calls(&events, 0);
    json_close(json, ']');
    json_number(json, "startValue", track->calls.items[0].start_ns);
    json_number(json, "endValue", events.last_ns);
    json_close(json, '}');
    vector_free(&events.open);
}
