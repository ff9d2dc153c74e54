#include "profile/clip.h"

#include <math.h>

/* Amounts are by a metric's `call_slot`. A traced metric that has none counts the calls themselves. */
enum { ENTRIES = 0, AMOUNTS = CALL_SLOTS + 1 };

/* A call, less the calls that it made. */
struct own_part {
    size_t caller; /* SIZE_MAX: none is known */
    double time_ns, time_inside_ns, amounts[AMOUNTS], inside[AMOUNTS];
};

struct share {
    int32_t tid;
    stack_id callers;
    string_id function; /* the key ends here */
    double all[AMOUNTS], inside[AMOUNTS];
    double carry[AMOUNTS]; /* what rounding has kept from the totals so far */
};
typedef TABLE(struct share) share_table;

/* Code that no call began, such as a cold part, goes by its callers alone, or else by the whole trace. */
enum { SHARE_KEYS = 3 };

static void share_keys(const struct profile *profile, thread_id thread, stack_id id,
                       struct share keys[SHARE_KEYS])
{
    const struct stack *stack = &profile->stacks.items[id];
    const struct location *leaf = &profile->locations.items[stack->location];
    const function_id outermost = location_frames(profile, leaf)[leaf->frame_count - 1].function;
    const int32_t tid = profile->threads.items[thread].tid;
    keys[0] = (struct share){tid, stack->parent, profile->functions.items[outermost].name};
    keys[1] = (struct share){tid, stack->parent, NO_ID};
    keys[2] = (struct share){0, NO_ID, NO_ID};
}

static uint64_t clamp(uint64_t time_ns, struct time_range range)
{
    return MIN(MAX(time_ns, range.from_ns), range.to_ns);
}

static bool starts_inside(const struct call *call, struct time_range range)
{
    return call->start_ns >= range.from_ns && call->start_ns < range.to_ns;
}

static void add_call(struct own_part *part, const struct call *call, struct time_range range, double sign)
{
    part->time_ns += sign * (double)(call->end_ns - call->start_ns);
    part->time_inside_ns += sign * (double)(clamp(call->end_ns, range) - clamp(call->start_ns, range));
    for (size_t slot = 0; slot < CALL_SLOTS; slot++)
        part->amounts[slot + 1] += sign * (double)call->counts[slot];
}

static struct own_part *find_own_parts(const struct profile *profile, struct time_range range)
{
    AUTO_FREE uint32_t *depths = memory_new(profile->stacks.count, sizeof *depths);
    for (stack_id id = EMPTY_STACK + 1; id < profile->stacks.count; id++)
        depths[id] = depths[profile->stacks.items[id].parent] + 1;
    struct latest_call {
        int32_t tid;
        size_t index;
    };
    AUTO(table_cleanup) TABLE(struct latest_call) latest = {0};
    const struct call *calls = profile->calls.items;
    struct own_part *parts = memory_new(profile->calls.count, sizeof *parts);
    for (size_t i = 0; i < profile->calls.count; i++) {
        const struct latest_call none = {profile->threads.items[calls[i].thread].tid, SIZE_MAX};
        const uint32_t thread = table_intern(&latest, &none, sizeof none.tid);
        size_t caller = latest.items[thread].index;
        while (caller != SIZE_MAX && (depths[calls[caller].stack] >= depths[calls[i].stack] ||
                                      calls[caller].end_ns < calls[i].end_ns))
            caller = parts[caller].caller;
        latest.items[thread].index = i;
        parts[i].caller = caller;
        add_call(&parts[i], &calls[i], range, 1);
        if (caller != SIZE_MAX)
            add_call(&parts[caller], &calls[i], range, -1);
    }
    return parts;
}

static void share_out(const struct profile *profile, size_t index, struct own_part *part,
                      struct time_range range, share_table *shares)
{
    const struct call *call = &profile->calls.items[index];
    const double entered = starts_inside(call, range);
    const double fraction =
        part->time_ns > 0 ? fmin(fmax(part->time_inside_ns / part->time_ns, 0), 1) : entered;
    part->amounts[ENTRIES] = 1;
    struct share keys[SHARE_KEYS];
    share_keys(profile, call->thread, call->stack, keys);
    for (size_t amount = 0; amount < AMOUNTS; amount++)
        part->inside[amount] = amount == ENTRIES ? entered : fraction * fmax(part->amounts[amount], 0);
    for (size_t key = 0; key < SHARE_KEYS; key++) {
        const uint32_t id = table_intern(shares, &keys[key], KEY_THROUGH(struct share, function));
        for (size_t amount = 0; amount < AMOUNTS; amount++) {
            shares->items[id].all[amount] += fmax(part->amounts[amount], 0);
            shares->items[id].inside[amount] += part->inside[amount];
        }
    }
}

/* The nearest whole number, and no more than `most`. */
static uint64_t rounded(double amount, uint64_t most)
{
    return amount + 0.5 < (double)most ? (uint64_t)fmax(amount + 0.5, 0) : most;
}

static uint64_t weight_inside(const struct profile *profile, const struct total *total, share_table *shares)
{
    const size_t amount = profile->metrics.items[total->metric].call_slot;
    struct share keys[SHARE_KEYS];
    share_keys(profile, total->thread, total->stack, keys);
    for (size_t key = 0; key < SHARE_KEYS; key++) {
        const uint32_t id = table_find(shares, &keys[key], KEY_THROUGH(struct share, function));
        struct share *share = id == NO_ID ? NULL : &shares->items[id];
        if (!share || share->all[amount] == 0)
            continue;
        const double exact =
            (double)total->weight * (share->inside[amount] / share->all[amount]) + share->carry[amount];
        const uint64_t weight = rounded(exact, total->weight);
        share->carry[amount] = exact - (double)weight;
        return weight;
    }
    return 0;
}

/* Callees come after their callers, so going backwards has each sum ready in time. */
static void clip_calls(struct profile *profile, struct own_part *parts, struct time_range range)
{
    for (size_t i = profile->calls.count; i-- > 0;) {
        struct call *call = &profile->calls.items[i];
        for (size_t slot = 0; slot < CALL_SLOTS; slot++) {
            call->counts[slot] = rounded(parts[i].inside[slot + 1], call->counts[slot]);
            if (parts[i].caller != SIZE_MAX)
                parts[parts[i].caller].inside[slot + 1] += parts[i].inside[slot + 1];
        }
    }
    profile_trim_calls(profile, range);
}

void profile_trim_calls(struct profile *profile, struct time_range range)
{
    static const struct call nothing;
    vector_retain(call, &profile->calls, memcmp(call->counts, nothing.counts, sizeof nothing.counts) != 0);
    vector_each (call, &profile->calls) {
        call->start_ns = clamp(call->start_ns, range);
        call->end_ns = clamp(call->end_ns, range);
    }
}

void profile_clip_trace(struct profile *profile, struct time_range range)
{
    AUTO_FREE struct own_part *parts = find_own_parts(profile, range);
    AUTO(table_cleanup) share_table shares = {0};
    for (size_t i = 0; i < profile->calls.count; i++)
        share_out(profile, i, &parts[i], range, &shares);
    vector_each (total, &profile->totals)
        if (profile->metrics.items[total->metric].kind == METRIC_TRACED && total->stack != EMPTY_STACK)
            total->weight = weight_inside(profile, total, &shares);
    clip_calls(profile, parts, range);
}
