#include "views/timeline/place.h"

#include "base/sort.h"
#include "base/text.h"
#include "views/timeline/spread.h"

/* For an event that is no clock, when no thread has two samples: perf's default rate is 4 kHz. */
enum { ASSUMED_PERIOD_NS = 250000 };

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    int order = COMPARE(a->start_ns, b->start_ns);
    order = order ? order : COMPARE(a->node, b->node);
    order = order ? order : COMPARE(a->weight, b->weight);
    return order ? order : COMPARE(a->end_ns, b->end_ns);
}

static void sort_spans(span_vector *spans)
{
    for (size_t index = 1; index < spans->count; index++) {
        if (compare_spans(&spans->items[index - 1], &spans->items[index]) > 0) {
            vector_sort(spans, compare_spans);
            return;
        }
    }
}

/*
 * The usual time between two samples of a thread. Taken over all threads, because the gaps of one that
 * seldom runs are mostly sleep; and from a few thousand of the gaps, which is plenty for a median.
 */
static uint64_t median_gap_ns(const struct timeline *timeline)
{
    const size_t stride = timeline->tree->profile->samples.count / 8192 | 1;
    AUTO_FREE u64_vector gaps = {0};
    size_t seen = 0;
    vector_each (track, &timeline->tracks) {
        if (track->metric != timeline->tree->view.metric)
            continue;
        const struct span *spans = track->spans.items;
        for (size_t index = 1; index < track->spans.count && spans[index].samples; index++)
            if (spans[index].start_ns > spans[index - 1].start_ns && seen++ % stride == 0)
                vector_push(&gaps, spans[index].start_ns - spans[index - 1].start_ns);
    }
    vector_sort_by_key(&gaps);
    return gaps.count ? gaps.items[(gaps.count - 1) / 2] : ASSUMED_PERIOD_NS;
}

/* A sample that comes a little late continues the run. Any later, and the thread was asleep in between. */
static uint64_t running_end_ns(const struct span *span, uint64_t next_start_ns, uint64_t period_ns)
{
    const uint64_t limit_ns = MAX(MIN(span->end_ns, next_start_ns), span->start_ns);
    const bool is_near = limit_ns - span->start_ns <= weight_add(period_ns, period_ns / 2);
    return is_near ? limit_ns : weight_add(span->start_ns, period_ns);
}

static void place_spans(struct timeline *timeline, struct track *track, uint64_t usual_gap_ns)
{
    const struct profile *profile = timeline->tree->profile;
    const struct metric *metric = &profile->metrics.items[track->metric];
    const bool is_clock = text_equal(profile_text(profile, metric->unit), "nanoseconds");
    const uint64_t untimed_scale = MAX(timeline->unit_ns, 1);
    uint64_t clock_ns = 0;
    vector_each (span, &track->spans) {
        const uint64_t start_ns = span->samples ? MAX(span->start_ns, clock_ns) : clock_ns;
        uint64_t end_ns =
            weight_add(start_ns, span->samples ? span->weight : weight_times(span->weight, untimed_scale));
        if (span->samples && metric->kind == METRIC_OFF_CPU) {
            /* A sleep keeps its whole length. Being a little late is only the clocks' disagreement. */
            if (start_ns - span->start_ns > span->weight / 2)
                timeline->displaced_sleep_ns = weight_add(timeline->displaced_sleep_ns, span->weight);
        } else if (span->samples && metric->kind == METRIC_WALL) {
            end_ns = span->end_ns == UINT64_MAX ? end_ns : span->end_ns;
        } else if (span->samples) {
            const uint64_t next_ns = span == vector_last(&track->spans) ? UINT64_MAX : span[1].start_ns;
            end_ns = running_end_ns(span, next_ns, is_clock ? span->weight : usual_gap_ns);
        }
        span->start_ns = start_ns;
        span->end_ns = clock_ns = metric->kind == METRIC_INSTANT ? start_ns : MAX(end_ns, start_ns + 1);
        if (span->samples && timeline->tree->view.weight == WEIGHT_SAMPLES)
            span->weight = 1;
        track->weight = weight_add(track->weight, span->weight);
    }
    timeline->end_ns = MAX(timeline->end_ns, clock_ns);
}

/* Times decide, except for a call that takes no time at the very end of `open`: there the stacks do. */
static bool encloses(const struct call_tree *tree, const struct slice *open, const struct slice *call)
{
    if (open->end_ns != call->start_ns)
        return open->end_ns > call->start_ns;
    return call->end_ns == open->end_ns && call->node > open->node &&
           call->node < tree->nodes.items[open->node].end;
}

/*
 * A trace's clock ticks far more seldom than calls are made, and viewers drop a slice with no length. So each
 * call takes a nanosecond at least, which delays the next ones until the recorded time catches up.
 */
static void place_calls(struct timeline *timeline, struct track *track)
{
    AUTO_FREE VECTOR(size_t) open = {0};
    struct slice *calls = track->calls.items;
    uint64_t clock_ns = 0;
    for (size_t index = 0; index <= track->calls.count; index++) {
        const bool is_past_last = index == track->calls.count;
        for (; open.count; open.count--) {
            struct slice *top = &calls[*vector_last(&open)];
            if (!is_past_last && encloses(timeline->tree, top, &calls[index]))
                break;
            top->end_ns = clock_ns = MAX(MAX(top->end_ns, clock_ns), top->start_ns + 1);
        }
        if (is_past_last)
            break;
        calls[index].start_ns = clock_ns = MAX(calls[index].start_ns, clock_ns);
        calls[index].depth = (uint32_t)open.count;
        vector_push(&open, index);
    }
    timeline->end_ns = MAX(timeline->end_ns, clock_ns);
}

static void spread_totals(struct timeline *timeline, struct track *track)
{
    track_spread_over_calls(timeline->tree, track);
    vector_each (span, &track->spans) {
        timeline->untimed_weight -= span->samples ? MIN(span->weight, timeline->untimed_weight) : 0;
        timeline->end_ns = MAX(timeline->end_ns, span->end_ns);
    }
}

void timeline_place(struct timeline *timeline)
{
    vector_each (track, &timeline->tracks)
        sort_spans(&track->spans);
    const uint64_t usual_gap_ns = median_gap_ns(timeline);
    vector_each (track, &timeline->tracks) {
        place_calls(timeline, track);
        if (timeline->all_as_spans && track->calls.count)
            spread_totals(timeline, track);
        else
            place_spans(timeline, track, usual_gap_ns);
    }
}
