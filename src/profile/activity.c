#include "profile/activity.h"

/* Ticks come nearly in the order of time, so a total's latest is all that is worth looking at. */
static bool join_latest(struct activity *activity, struct tick tick, size_t place)
{
    vector_extend(&activity->latest_tick, (size_t)tick.total + 1);
    uint32_t *latest = &activity->latest_tick.items[tick.total];
    struct tick *known = *latest ? &activity->ticks.items[*latest - 1] : NULL;
    if (!known || known->bucket != tick.bucket) {
        *latest = (uint32_t)place + 1;
        return false;
    }
    known->samples = weight_add(known->samples, tick.samples);
    known->weight = weight_add(known->weight, tick.weight);
    return true;
}

static void add_tick(struct activity *activity, struct tick tick)
{
    if (!join_latest(activity, tick, activity->ticks.count))
        vector_push(&activity->ticks, tick);
}

static void coarsen(struct activity *activity, uint32_t doublings)
{
    if (doublings <= activity->doublings)
        return;
    size_t kept = 0;
    activity->latest_tick.count = 0;
    vector_each (tick, &activity->ticks) {
        tick->bucket = (uint32_t)((uint64_t)tick->bucket >> (doublings - activity->doublings));
        if (!join_latest(activity, *tick, kept))
            activity->ticks.items[kept++] = *tick;
    }
    activity->ticks.count = kept;
    activity->doublings = doublings;
}

static uint32_t make_room_for(struct activity *activity, uint64_t elapsed_ns)
{
    uint64_t bucket = elapsed_ns / activity_bucket_ns(activity);
    uint32_t doublings = activity->doublings;
    for (; bucket >= ACTIVITY_MOST_BUCKETS; bucket /= 2)
        doublings++;
    coarsen(activity, doublings);
    return (uint32_t)bucket;
}

void activity_add_moment(struct activity *activity, total_id total, uint64_t elapsed_ns, uint64_t weight)
{
    add_tick(activity, (struct tick){total, make_room_for(activity, elapsed_ns), 1, weight});
}

void activity_add_sleep(struct activity *activity, total_id total, uint64_t elapsed_ns, uint64_t weight)
{
    const uint64_t start_ns = weight_add(0, elapsed_ns), end_ns = weight_add(start_ns, MAX(weight, 1));
    const uint32_t last = make_room_for(activity, MAX(end_ns, start_ns + 1) - 1);
    const uint64_t bucket_ns = activity_bucket_ns(activity);
    for (uint32_t first = (uint32_t)(start_ns / bucket_ns), bucket = first; bucket <= last; bucket++) {
        const uint64_t part =
            bucket == last ? weight : (bucket + 1) * bucket_ns - MAX(start_ns, bucket * bucket_ns);
        add_tick(activity, (struct tick){total, bucket, bucket == first, part});
        weight -= part;
    }
}

void activity_add_all(struct activity *activity, const struct activity *from, const total_id *totals)
{
    if (!activity->ticks.count)
        activity->from_ns = from->from_ns;
    coarsen(activity, from->doublings);
    for (size_t i = 0, count = from->ticks.count; i < count; i++) {
        struct tick tick = from->ticks.items[i];
        tick.total = totals[tick.total];
        tick.bucket = (uint32_t)((uint64_t)tick.bucket >> (activity->doublings - from->doublings));
        if (tick.total != NO_ID)
            add_tick(activity, tick);
    }
}

uint32_t activity_bucket_count(const struct activity *activity)
{
    uint32_t count = 0;
    vector_each (tick, &activity->ticks)
        count = MAX(count, tick->bucket + 1);
    return count;
}
