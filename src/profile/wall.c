#include "profile/wall.h"

#include "base/text.h"
#include "profile/activity.h"
#include "profile/labels.h"

/* Any longer without a sample, and the thread did something that the profile does not have. */
enum { LONGEST_GAP_PERIODS = 20 };

struct parts {
    metric_id running, asleep;
};

static struct parts find_parts(const struct profile *profile)
{
    struct parts parts = {NO_ID, NO_ID};
    for (metric_id id = (metric_id)profile->metrics.count; id-- > 0;) {
        const struct metric *metric = &profile->metrics.items[id];
        if (metric->kind == METRIC_OFF_CPU)
            parts.asleep = id;
        else if (metric->kind == METRIC_SAMPLED &&
                 text_equal(profile_text(profile, metric->unit), "nanoseconds"))
            parts.running = id;
    }
    return parts;
}

bool profile_can_have_wall(const struct profile *profile)
{
    const struct parts parts = find_parts(profile);
    return parts.running != NO_ID && parts.asleep != NO_ID;
}

static total_id add_total(struct profile *profile, struct total total, bool is_asleep, location_id blocked)
{
    const bool is_preempted =
        total.stack != EMPTY_STACK &&
        profile->locations.items[profile->stacks.items[total.stack].location].kind == LOCATION_PREEMPTED;
    const char *state = !is_asleep ? "running" : is_preempted ? "preempted" : "blocked";
    total.labels = labels_with(profile, total.labels, (struct label_pair){STATE_LABEL, state});
    total.metric = (metric_id)profile->metrics.count - 1;
    total.marks |= is_asleep ? MARK_ASLEEP : 0;
    if (is_asleep && !is_preempted)
        total.stack = profile_stack(profile, total.stack, blocked);
    return profile_add(profile, total);
}

static const struct total *total_of(const struct profile *profile, const struct sample *sample)
{
    return &profile->totals.items[sample->total];
}

/* The idle tasks share a tid. */
static int compare_tasks(const struct profile *profile, const struct sample *a, const struct sample *b)
{
    const struct thread *left = &profile->threads.items[total_of(profile, a)->thread],
                        *right = &profile->threads.items[total_of(profile, b)->thread];
    int order = COMPARE(left->pid, right->pid);
    order = order ? order : COMPARE(left->pid_reuse, right->pid_reuse);
    order = order ? order : COMPARE(left->tid, right->tid);
    return order || left->tid > 0 ? order : COMPARE(a->cpu, b->cpu);
}

static int compare_samples(const void *left, const void *right, void *profile)
{
    const struct sample *a = left, *b = right;
    int order = compare_tasks(profile, a, b);
    order = order ? order : COMPARE(a->time_ns, b->time_ns);
    return order ? order : COMPARE(a->total, b->total);
}

/*
 * A thread that is not asleep is running, sampled or not. So the time between two of its samples goes to one
 * of them: to a running one if there is one, and the frames that they share are one unbroken slice.
 */
static void close_gaps(struct profile *profile, size_t first, uint64_t period_ns)
{
    struct sample *samples = profile->samples.items + first,
                  *end = profile->samples.items + profile->samples.count;
    qsort_r(samples, (size_t)(end - samples), sizeof *samples, compare_samples, profile);
    for (struct sample *sample = samples; sample < end; sample++) {
        if (total_of(profile, sample)->marks & MARK_ASLEEP || !sample->stop_ns)
            sample->stop_ns = weight_add(sample->time_ns, sample->weight);
        if (sample == samples || compare_tasks(profile, sample - 1, sample) != 0)
            continue;
        struct sample *before = sample - 1;
        if (sample->time_ns > before->stop_ns &&
            (sample->time_ns - before->stop_ns) / LONGEST_GAP_PERIODS > period_ns)
            continue;
        if (total_of(profile, before)->marks & ~total_of(profile, sample)->marks & MARK_ASLEEP)
            sample->time_ns = MIN(sample->time_ns, before->stop_ns);
        before->stop_ns = sample->time_ns;
    }
}

void profile_add_wall(struct profile *profile)
{
    if (!profile_can_have_wall(profile) || profile_find_metric(profile, WALL_METRIC) != NO_ID)
        return;
    const struct parts parts = find_parts(profile);
    struct metric wall = profile->metrics.items[parts.running];
    wall.name = wall.event = profile_string(profile, WALL_METRIC);
    wall.kind = METRIC_WALL;
    wall.group = 0;
    vector_push(&profile->metrics, wall);

    const location_id blocked = profile_marker(profile, LOCATION_BLOCKED);
    const size_t total_count = profile->totals.count, sample_count = profile->samples.count;
    AUTO_FREE total_id *twins = memory_new(total_count, sizeof *twins);
    for (total_id id = 0; id < total_count; id++) {
        const struct total total = profile->totals.items[id];
        twins[id] = total.metric == parts.running || total.metric == parts.asleep
                        ? add_total(profile, total, total.metric == parts.asleep, blocked)
                        : NO_ID;
    }
    activity_add_all(&profile->activity, &profile->activity, twins);
    for (size_t i = 0; i < sample_count; i++) {
        struct sample sample = profile->samples.items[i];
        sample.total = twins[sample.total];
        if (sample.total != NO_ID)
            vector_push(&profile->samples, sample);
    }
    const struct total running = profile_sum(profile, parts.running);
    if (profile->samples.count > sample_count)
        close_gaps(profile, sample_count, running.weight / MAX(running.samples, 1));
}
