#include "resolve/stacks/depth_limits.h"

#include "base/text.h"

enum {
    DEFAULT_DEPTH = 127,  /* of kernel.perf_event_max_stack */
    DEFERRED_DEPTH = 510, /* a page, less two words of the kernel's own */
    OFF_CPU_DEPTH = 32,
};

/* Until it is judged, a suspect's marks hold its depth, in the bits that only a cut copy has a use for. */
enum { DEPTH_SHIFT = MARK_COPY_BYTES_SHIFT, MOST_SUSPECT_DEPTH = UINT32_MAX >> DEPTH_SHIFT };

uint32_t depth_suspect(uint32_t marks, uint32_t unjudged)
{
    if (marks & MARKS_OF_TRUNCATION)
        return marks & ~(uint32_t)MARKS_OF_BREAKS;
    const bool is_round = !(unjudged & (unjudged - 1)) || !(unjudged & (unjudged + 1)) || unjudged % 100 == 0;
    return unjudged >= DEFAULT_DEPTH && unjudged <= MOST_SUSPECT_DEPTH && is_round
               ? marks | MARK_TRUNCATED_CHAIN | unjudged << DEPTH_SHIFT
               : marks;
}

static stack_id without_root(struct profile *profile, stack_id stack, id_vector *scratch)
{
    for (scratch->count = 0; profile->stacks.items[stack].parent; stack = profile->stacks.items[stack].parent)
        vector_push(scratch, profile->stacks.items[stack].location);
    for (stack = EMPTY_STACK; scratch->count;)
        stack = profile_stack(profile, stack, scratch->items[--scratch->count]);
    return stack;
}

static uint32_t suspected_depth(const struct total *total)
{
    return total->marks & MARK_TRUNCATED_CHAIN ? total->marks >> DEPTH_SHIFT : 0;
}

void depth_judge(struct profile *profile, uint32_t deepest)
{
    if (deepest < DEFAULT_DEPTH)
        return;
    /* Once judged, a total may have another's key. So it is added afresh, and the suspect is dropped. */
    const size_t count = profile->totals.count;
    AUTO_FREE total_id *judged = memory_new(count, sizeof *judged);
    AUTO_FREE id_vector scratch = {0};
    for (total_id id = 0; id < count; id++) {
        struct total total = profile->totals.items[id];
        const uint32_t depth = suspected_depth(&total);
        total.marks &= ~(depth << DEPTH_SHIFT | (depth == deepest ? MARKS_OF_BREAKS : MARK_TRUNCATED_CHAIN));
        if (depth && depth != deepest)
            total.stack = without_root(profile, total.stack, &scratch);
        judged[id] = depth ? profile_add(profile, total) : id;
    }
    id_vector *places = &scratch;
    places->count = 0;
    total_id kept = 0;
    vector_each (total, &profile->totals) {
        vector_push(places, kept);
        if (!suspected_depth(total))
            profile->totals.items[kept++] = *total;
    }
    profile->totals.count = kept;
    table_drop_index(&profile->totals);
    vector_each (sample, &profile->samples)
        sample->total = places->items[judged[sample->total]];
    vector_each (tick, &profile->activity.ticks)
        tick->total = places->items[judged[tick->total]];
    profile->activity.latest_tick.count = 0;
}

uint32_t depth_mark_of_chain(const struct event *event, const struct sample_record *sample,
                             struct chain_depth depth, uint32_t *unjudged)
{
    if (event->is_off_cpu)
        return depth.all == OFF_CPU_DEPTH ? MARK_TRUNCATED_OFF_CPU : 0;
    if (sample->was_deferred && depth.of_user >= DEFERRED_DEPTH)
        return MARK_TRUNCATED_DEFERRED;
    const size_t limited = depth.all - (sample->was_deferred || depth.user_was_unwound ? depth.of_user : 0);
    *unjudged = event->max_stack ? 0 : (uint32_t)limited;
    return event->max_stack && limited >= event->max_stack ? MARK_TRUNCATED_CHAIN : 0;
}

/* Haswell and Broadwell record 16 calls, and all later processors 32. */
static size_t lbr_depth(const struct recording_info *info)
{
    static const char family[] = "GenuineIntel,6,";
    const bool is_older = text_starts_with(info->cpu_id, family) &&
                          text_starts_with_any(info->cpu_id + strlen(family),
                                               TEXTS("60,", "61,", "63,", "69,", "70,", "71,", "79,", "86,"));
    return info->lbr_depth ? info->lbr_depth : is_older ? 16 : 32;
}

uint32_t depth_mark_of_lbr(const struct recording_info *info, const struct sample_record *sample)
{
    return sample->lbr_calls.left / BRANCH_BYTES >= lbr_depth(info) ? MARK_TRUNCATED_LBR : 0;
}
