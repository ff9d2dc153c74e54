#include "converters/speedscope/calls.h"

#include <inttypes.h>

#include "views/timeline/slices.h"

struct event_writer {
    const struct call_tree *tree;
    struct output *output;
    VECTOR(struct slice) open;
    const char *separator;
    uint64_t last_ns;
};

static void write_event(struct event_writer *events, const char *opening, node_id node, uint64_t time_ns)
{
    output_text(events->output, events->separator);
    output_text(events->output, opening);
    output_u64(events->output, events->tree->nodes.items[node].caption);
    output_text(events->output, ",\"at\":");
    output_u64(events->output, time_ns);
    output_text(events->output, "}");
    events->separator = ",\n";
    events->last_ns = time_ns;
}

static void close_calls(struct event_writer *events, uint32_t depth)
{
    while (events->open.count > depth) {
        const struct slice *call = &events->open.items[--events->open.count];
        write_event(events, "{\"type\":\"C\",\"frame\":", call->node, call->end_ns);
    }
}

static bool open_call(void *context, const struct slice *call)
{
    struct event_writer *events = context;
    close_calls(events, call->depth);
    write_event(events, "{\"type\":\"O\",\"frame\":", call->node, call->start_ns);
    vector_push(&events->open, *call);
    return true;
}

void speedscope_write_calls(const struct timeline *timeline, const struct track *track,
                            uint64_t resolution_ns, struct output *output)
{
    struct event_writer events = {timeline->tree, output, .separator = "\n"};
    output_text(output, ",\"events\":[");
    track_each_slice(timeline, track, resolution_ns, open_call, &events);
    close_calls(&events, 0);
    output_format(output, "],\"startValue\":%" PRIu64 ",\"endValue\":%" PRIu64 "}",
                  track->calls.items[0].start_ns, events.last_ns);
    vector_free(&events.open);
}
