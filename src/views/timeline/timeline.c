/* Deals samples and calls out to their tracks. */
#include "views/timeline/timeline.h"

#include "base/text.h"
#include "views/timeline/place.h"

struct builder {
    struct timeline *timeline;
    const struct profile *profile;
    const struct view *view;
    uint64_t *thread_weights; /* in the view's metric */
    uint64_t *timed_weights;  /* by total: how much of it the samples account for */
};

static uint64_t first_time_ns(const struct profile *profile)
{
    uint64_t first_ns = UINT64_MAX;
    vector_each (sample, &profile->samples)
        first_ns = MIN(first_ns, sample->time_ns);
    vector_each (call, &profile->calls)
        first_ns = MIN(first_ns, call->start_ns);
    return first_ns;
}

static uint64_t rebased_ns(const struct builder *builder, uint64_t time_ns)
{
    const uint64_t origin_ns = builder->timeline->origin_ns;
    return time_ns > origin_ns ? MIN(time_ns - origin_ns, INT64_MAX) : 0;
}

static bool is_better_name(const struct builder *builder, thread_id candidate, thread_id holder)
{
    const struct profile *profile = builder->profile;
    const struct thread *a = &profile->threads.items[candidate], *b = &profile->threads.items[holder];
    int order = COMPARE(builder->thread_weights[candidate], builder->thread_weights[holder]);
    order = order ? order : strcmp(profile_text(profile, a->comm), profile_text(profile, b->comm));
    order = order ? order
                  : strcmp(profile_text(profile, a->process_name), profile_text(profile, b->process_name));
    return order > 0;
}

static struct track *track_of(struct builder *builder, thread_id id, metric_id metric, int32_t cpu)
{
    const struct thread *thread = &builder->profile->threads.items[id];
    const struct track key = {thread->pid, thread->tid, thread->pid_reuse, thread->tid > 0 ? -1 : cpu,
                              metric,      .thread = id};
    const uint32_t index = table_intern(&builder->timeline->tracks, &key, KEY_THROUGH(struct track, metric));
    struct track *track = &builder->timeline->tracks.items[index];
    if (track->thread != id && is_better_name(builder, id, track->thread))
        track->thread = id;
    return track;
}

static void add_samples(struct builder *builder)
{
    struct timeline *timeline = builder->timeline;
    vector_each (sample, &builder->profile->samples) {
        const node_id node = timeline->tree->node_of_total[sample->total];
        if (node == NO_ID)
            continue;
        const struct total *total = &builder->profile->totals.items[sample->total];
        struct track *track = track_of(builder, total->thread, total->metric, sample->cpu);
        const uint64_t stop_ns = sample->stop_ns ? rebased_ns(builder, sample->stop_ns) : UINT64_MAX;
        vector_push(&track->spans,
                    (struct span){rebased_ns(builder, sample->time_ns), stop_ns, sample->weight, node, 1});

        uint64_t *timed = &builder->timed_weights[sample->total];
        *timed = weight_add(*timed, builder->view->weight == WEIGHT_SAMPLES ? 1 : sample->weight);
        timeline->has_times |= total->metric == builder->view->metric;
    }
}

static void add_untimed_weight(struct builder *builder, bool as_spans)
{
    struct timeline *timeline = builder->timeline;
    for (total_id id = 0; id < builder->profile->totals.count; id++) {
        const struct total *total = &builder->profile->totals.items[id];
        if (total->metric != builder->view->metric ||
            total_weight(total, builder->view->weight) <= builder->timed_weights[id])
            continue;
        const uint64_t weight = total_weight(total, builder->view->weight) - builder->timed_weights[id];
        timeline->untimed_weight = weight_add(timeline->untimed_weight, weight);
        if (as_spans) {
            struct track *track = track_of(builder, total->thread, total->metric, -1);
            vector_push(&track->spans,
                        (struct span){UINT64_MAX, UINT64_MAX, weight, timeline->tree->node_of_total[id], 0});
        }
    }
}

static void add_calls(struct builder *builder)
{
    for (size_t index = 0; index < builder->profile->calls.count; index++) {
        const struct call *call = &builder->profile->calls.items[index];
        struct track *track = track_of(builder, call->thread, builder->view->metric, -1);
        vector_push(&track->calls, (struct slice){.start_ns = rebased_ns(builder, call->start_ns),
                                                  .end_ns = rebased_ns(builder, call->end_ns),
                                                  .node = builder->timeline->tree->node_of_call[index],
                                                  .call = call});
    }
}

static int compare_losses(const void *left, const void *right, void *context)
{
    const struct loss *a = left, *b = right;
    const struct thread *threads = ((const struct profile *)context)->threads.items;
    int order = COMPARE(a->time_ns, b->time_ns);
    order = order ? order : COMPARE(threads[a->thread].pid, threads[b->thread].pid);
    order = order ? order : COMPARE(threads[a->thread].tid, threads[b->thread].tid);
    return order ? order : COMPARE(a->count, b->count);
}

static void add_losses(struct builder *builder)
{
    vector_each (loss, &builder->profile->losses)
        vector_push(&builder->timeline->losses,
                    (struct loss){rebased_ns(builder, loss->time_ns), loss->count, loss->thread});
    vector_sort_with(&builder->timeline->losses, compare_losses, builder->profile);
}

static int compare_tracks(const void *left, const void *right, void *context)
{
    const struct track *a = left, *b = right;
    const struct builder *builder = context;
    const struct profile *profile = builder->profile;
    int order = COMPARE(a->pid, b->pid);
    order = order ? order : COMPARE(a->pid_reuse, b->pid_reuse);
    order = order ? order : COMPARE(a->tid, b->tid);
    order = order ? order : COMPARE(a->cpu, b->cpu);
    order = order ? order : COMPARE(a->metric != builder->view->metric, b->metric != builder->view->metric);
    return order ? order
                 : strcmp(profile_text(profile, profile->metrics.items[a->metric].name),
                          profile_text(profile, profile->metrics.items[b->metric].name));
}

static struct call_tree *tree_new(const struct builder *builder, struct timeline_options options)
{
    const struct profile *profile = builder->profile;
    const bool has_calls = builder->timeline->has_calls;
    AUTO_FREE id_vector metrics = {0};
    for (metric_id id = 0; id < profile->metrics.count; id++)
        if (id == builder->view->metric ||
            (options.shows_times && profile->metrics.items[id].kind == METRIC_INSTANT))
            vector_push(&metrics, id);

    struct view view = *builder->view;
    view.group = GROUP_NONE;
    view.reverse &= !has_calls; /* calls nest in one way only */
    return call_tree_new(
        profile, &view,
        (struct call_tree_options){options.identity, metrics.items, metrics.count, has_calls});
}

static bool is_sleep(const struct profile *profile, const struct view *view)
{
    return profile->metrics.items[view->metric].kind == METRIC_OFF_CPU;
}

static uint64_t length_of_unit_ns(const char *unit)
{
    static const char *const units[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    uint64_t length_ns = 1;
    for (size_t i = 0; i < COUNT_OF(units); i++, length_ns *= 1000)
        if (text_equal(unit, units[i]))
            return length_ns;
    return 0;
}

struct timeline *timeline_new(const struct profile *profile, const struct view *view,
                              struct timeline_options options)
{
    struct timeline *timeline = memory_new(1, sizeof *timeline);
    AUTO_FREE uint64_t *thread_weights = memory_new(profile->threads.count, sizeof *thread_weights);
    AUTO_FREE uint64_t *timed_weights = memory_new(profile->totals.count, sizeof *timed_weights);
    struct view weighed = *view;
    if (options.shows_times && is_sleep(profile, view))
        weighed.weight = WEIGHT_PERIOD; /* a sleep with no time is as long as it is heavy */
    timeline->unit_ns = length_of_unit_ns(view_unit(&weighed, profile, view->metric));
    struct builder builder = {timeline, profile, &weighed, thread_weights, timed_weights};
    vector_each (total, &profile->totals)
        if (total->metric == view->metric)
            thread_weights[total->thread] = weight_add(thread_weights[total->thread], total->weight);

    timeline->origin_ns = first_time_ns(profile);
    timeline->all_as_spans = options.all_as_spans;
    timeline->has_calls = profile->calls.count && profile->metrics.items[view->metric].kind == METRIC_TRACED;
    timeline->has_times = timeline->has_calls;
    timeline->tree = tree_new(&builder, options);
    add_samples(&builder);
    if (timeline->has_calls)
        add_calls(&builder);
    if (!timeline->has_calls || options.all_as_spans)
        add_untimed_weight(&builder, !options.shows_times || options.all_as_spans || is_sleep(profile, view));
    if (options.shows_times)
        add_losses(&builder);

    table_drop_index(&timeline->tracks);
    vector_sort_with(&timeline->tracks, compare_tracks, &builder);
    vector_each (track, &timeline->tracks)
        if (timeline->has_calls && track->metric == view->metric)
            track->weight = thread_weights[track->thread];
    timeline_place(timeline);
    return timeline;
}

bool timeline_review(const struct timeline *timeline, struct findings *notes)
{
    if (is_sleep(timeline->tree->profile, &timeline->tree->view) &&
        (timeline->has_times || !timeline->all_as_spans)) {
        if (timeline->untimed_weight || timeline->displaced_sleep_ns)
            findings_add(notes, (struct finding){.code = FINDING_SLEEPS_ONLY_SUMMED});
        return true;
    }
    if (timeline->untimed_weight)
        findings_add(notes, (struct finding){.code = timeline->all_as_spans ? FINDING_UNTIMED_LAID_OUT
                                                                            : FINDING_UNTIMED_LEFT_OUT});
    return timeline->has_times || timeline->all_as_spans || !timeline->untimed_weight;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    vector_each (track, &timeline->tracks) {
        vector_free(&track->spans);
        vector_free(&track->calls);
    }
    table_free(&timeline->tracks);
    vector_free(&timeline->losses);
    call_tree_free(timeline->tree);
    free(timeline);
}

char *track_name(const struct timeline *timeline, const struct track *track)
{
    const struct profile *profile = timeline->tree->profile;
    const string_id comm = profile->threads.items[track->thread].comm;
    const char *name = comm ? profile_text(profile, comm) : "[unknown]";
    return track->cpu < 0 ? string_format("%s", name) : string_format("%s on CPU %d", name, track->cpu);
}
