#include "views/timeline/slices.h"

#include "base/text.h"

/* The stack of one of the spans. Multiples of the golden ratio spread evenly and beat with no loop. */
static node_id draw_node(const struct span *span, const struct span *end, uint64_t weight, uint64_t draw)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t position = (uint64_t)((double)(draw * golden_ratio) * 0x1p-64 * (double)weight);
    for (; span + 1 < end && position >= span->weight; span++)
        position -= span->weight;
    return span->node;
}

void spans_coarsen(const span_vector *spans, uint64_t resolution_ns, span_vector *coarse)
{
    coarse->count = 0;
    for (size_t first = 0, next; first < spans->count; first = next) {
        struct span merged = spans->items[first];
        const bool is_short = merged.end_ns - merged.start_ns < resolution_ns;
        const uint64_t interval = is_short ? merged.start_ns / resolution_ns : 0;
        for (next = first + 1; is_short && next < spans->count; next++) {
            const struct span *span = &spans->items[next];
            const uint64_t length_ns = span->end_ns - span->start_ns;
            if (span->start_ns - interval * resolution_ns >= resolution_ns || length_ns >= resolution_ns)
                break;
            merged.end_ns += length_ns;
            merged.weight = weight_add(merged.weight, span->weight);
            merged.samples += span->samples;
        }
        /* The start makes threads with a single interval draw differently. */
        const uint64_t draw = interval + spans->items[0].start_ns;
        merged.node = draw_node(&spans->items[first], &spans->items[next], merged.weight, draw);
        vector_push(coarse, merged);
    }
}

static bool is_within(const struct call_node *nodes, node_id node, node_id ancestor)
{
    return node >= ancestor && node < nodes[ancestor].end;
}

static bool continues(const span_vector *spans, size_t index)
{
    return index > 0 && index < spans->count &&
           spans->items[index].start_ns == spans->items[index - 1].end_ns;
}

/* Fills `opened` with the slices that begin with this span, innermost first, and counts them. */
static size_t open_slices(const struct call_node *nodes, const span_vector *spans, size_t index,
                          struct slice *opened)
{
    const struct span *items = spans->items;
    const node_id before = continues(spans, index) ? items[index - 1].node : ROOT_NODE;
    size_t count = 0, last = index;
    for (node_id node = items[index].node; !is_within(nodes, before, node); node = nodes[node].parent) {
        while (continues(spans, last + 1) && is_within(nodes, items[last + 1].node, node))
            last++;
        opened[count++] =
            (struct slice){items[index].start_ns, items[last].end_ns, node, nodes[node].depth - 1};
    }
    return count;
}

bool track_each_slice(const struct timeline *timeline, const struct track *track, uint64_t resolution_ns,
                      slice_visitor *visit, void *context)
{
    vector_each (call, &track->calls)
        if ((call->depth == 0 || call->end_ns - call->start_ns >= resolution_ns) && !visit(context, call))
            return false;

    AUTO_FREE span_vector spans = {0};
    spans_coarsen(&track->spans, resolution_ns, &spans);
    struct slice *opened = memory_resize(NULL, timeline->tree->max_depth + 1, sizeof *opened);
    bool goes_on = true;
    for (size_t index = 0; goes_on && index < spans.count; index++)
        for (size_t count = open_slices(timeline->tree->nodes.items, &spans, index, opened);
             goes_on && count;)
            goes_on = visit(context, &opened[--count]);
    free(opened);
    return goes_on;
}

uint64_t finest_resolution_ns(uint64_t length_ns, resolution_test *fits, void *context, bool *can_fit)
{
    *can_fit = fits(context, 0);
    if (*can_fit)
        return 0;

    static const unsigned steps[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    uint64_t candidates[18 * COUNT_OF(steps)];
    size_t count = 0;
    for (uint64_t scale = 1; count < COUNT_OF(candidates) && (!count || scale <= length_ns); scale *= 10)
        for (size_t step = 0; step < COUNT_OF(steps); step++)
            candidates[count++] = steps[step] * scale;

    size_t low = 0, high = count - 1;
    *can_fit = fits(context, candidates[high]);
    while (*can_fit && low < high) {
        const size_t middle = (low + high) / 2;
        if (fits(context, candidates[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return candidates[high];
}

uint64_t timeline_resolution_ns(const struct timeline *timeline, uint64_t asked_ns, struct fitting fitting)
{
    const bool is_in_time =
        timeline->has_times ||
        series_has_sleep((struct series){timeline->tree->profile, timeline->tree->view.metric});
    if (asked_ns == 0 || (is_in_time && asked_ns != RESOLUTION_AUTOMATIC))
        return asked_ns;
    bool can_fit;
    const uint64_t resolution_ns =
        finest_resolution_ns(timeline->end_ns, fitting.fits, fitting.context, &can_fit);
    if (!can_fit)
        findings_add(fitting.notes,
                     (struct finding){fitting.format, .code = FINDING_TIMELINE_TOO_LARGE,
                                      .size = TIMELINE_MAX_BYTES / 1000000, .count = timeline->tracks.count});
    else if (resolution_ns)
        findings_add(fitting.notes,
                     (struct finding){.code = fitting.coarsened, .size = is_in_time ? resolution_ns : 0});
    return resolution_ns;
}
