#include "resolve/stacks/ledger.h"

#include "profile/activity.h"
#include "resolve/stacks/depth_limits.h"

enum { REMEMBERED_THREADS = 256, LOOKAHEAD = 8, RECENT_STACKS = 1 << 16 };

struct step {
    location_id location;
    stack_id stack;
};

/* Following a stack from its root is a chain of cache misses, whereas this can be fetched ahead. */
struct recent_stack {
    uint64_t digest_low;
    uint32_t digest_high;
    stack_id stack;
};

struct ledger {
    struct profile *profile;
    location_id unknown, truncated, preempted;
    /* The threads' last stacks, root first: the next will mostly begin the same way. */
    VECTOR(struct step) last_stacks[REMEMBERED_THREADS];
    struct kept_stack last;
    uint32_t deepest_chain;
    id_vector timed_totals;
    struct recent_stack recent[RECENT_STACKS];
};

struct ledger *ledger_new(struct modules *modules)
{
    struct ledger *ledger = memory_new(1, sizeof *ledger);
    ledger->profile = modules->profile;
    ledger->unknown = modules_locate(modules, NO_MODULE, 0, LOCATION_CODE);
    ledger->truncated = modules_locate(modules, NO_MODULE, 0, LOCATION_TRUNCATED);
    ledger->preempted = modules_locate(modules, NO_MODULE, 0, LOCATION_PREEMPTED);
    return ledger;
}

void ledger_close(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->timed_totals.count; i++)
        ledger->profile->samples.items[i].total = ledger->timed_totals.items[i];
    vector_free(&ledger->timed_totals);
    for (size_t i = 0; i < REMEMBERED_THREADS; i++)
        vector_free(&ledger->last_stacks[i]);
    free(ledger);
}

static stack_id intern(struct ledger *ledger, thread_id thread, const location_id *leaf_first, size_t depth)
{
    __typeof__(ledger->last_stacks[0]) *last = &ledger->last_stacks[thread % REMEMBERED_THREADS];
    size_t shared = 0;
    while (shared < MIN(depth, last->count) && last->items[shared].location == leaf_first[depth - 1 - shared])
        shared++;
    last->count = shared;
    vector_reserve(last, depth - shared);
    stack_id stack = shared ? vector_last(last)->stack : EMPTY_STACK;
    for (size_t i = depth - shared; i-- > 0;) {
        stack = profile_stack(ledger->profile, stack, leaf_first[i]);
        last->items[last->count++] = (struct step){leaf_first[i], stack};
    }
    return stack;
}

static struct recent_stack *recent_of(struct ledger *ledger, const struct batch_stack *stack)
{
    return &ledger->recent[(stack->digest.high64 >> 32) % RECENT_STACKS];
}

static struct kept_stack enter_built(struct ledger *ledger, thread_id thread, struct batch_stack stack,
                                     location_id *locations)
{
    uint32_t marks = stack.built.marks;
    const uint32_t of_depth = depth_mark_of_unjudged(stack.built.chain_depth, &ledger->deepest_chain);
    marks |= marks & MARKS_OF_TRUNCATION ? 0 : of_depth;
    if (marks & MARKS_OF_TRUNCATION) {
        locations[stack.depth++] = ledger->truncated;
        marks &= ~(uint32_t)MARKS_OF_BREAKS;
        stack.digest.low64++;
    }
    struct recent_stack *recent = recent_of(ledger, &stack);
    if (recent->digest_low != stack.digest.low64 || recent->digest_high != (uint32_t)stack.digest.high64 ||
        !recent->stack)
        *recent = (struct recent_stack){stack.digest.low64, (uint32_t)stack.digest.high64,
                                        intern(ledger, thread, locations, stack.depth)};
    return (struct kept_stack){recent->stack, marks};
}

static void find_stacks(struct ledger *ledger, struct batch *batch)
{
    const struct batch_stack *next = batch->stacks.items;
    location_id *locations = batch->locations.items;
    vector_each (sample, &batch->samples) {
        if (sample->stack == STACK_TO_BUILD) {
            if (next + LOOKAHEAD < batch->stacks.items + batch->stacks.count)
                __builtin_prefetch(recent_of(ledger, next + LOOKAHEAD));
            ledger->last = enter_built(ledger, sample->amount.thread, *next, locations);
            locations += next++->depth + 1;
        }
        struct kept_stack found = ledger->last;
        if (sample->stack == STACK_KEPT)
            found = *sample->kept;
        else if (sample->stack == STACK_UNKNOWN)
            found = (struct kept_stack){profile_stack(ledger->profile, EMPTY_STACK, ledger->unknown)};
        else if (sample->kept)
            *sample->kept = found;
        sample->amount.stack = sample->is_preempted
                                   ? profile_stack(ledger->profile, found.stack, ledger->preempted)
                                   : found.stack;
        sample->amount.marks |= found.marks;
    }
}

static void add_amount(struct ledger *ledger, const struct queued_sample *sample)
{
    const total_id total = profile_add(ledger->profile, sample->amount);
    if (sample->is_timed)
        vector_push(&ledger->timed_totals, total);
    if (sample->activity != UNTIMED)
        (sample->activity == AT_MOMENT ? activity_add_moment : activity_add_sleep)(
            &ledger->profile->activity, total, sample->elapsed_ns, sample->amount.weight);
}

void ledger_enter(struct ledger *ledger, struct batch *batch)
{
    find_stacks(ledger, batch);
    const struct queued_sample *samples = batch->samples.items;
    for (size_t i = 0; i < batch->samples.count; i++) {
        if (i + 2 * LOOKAHEAD < batch->samples.count)
            profile_expect(ledger->profile, &samples[i + 2 * LOOKAHEAD].amount,
                           &samples[i + LOOKAHEAD].amount);
        if (samples[i].counts)
            add_amount(ledger, &samples[i]);
    }
}
