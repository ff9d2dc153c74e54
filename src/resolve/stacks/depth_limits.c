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

void depth_judge(struct profile *profile, uint32_t deepest)
{
    if (deepest < DEFAULT_DEPTH)
        return;
    /* An acquitted total may now have another's key, so all are added afresh. */
    __typeof__(profile->totals) before = profile->totals;
    table_drop_index(&before);
    memset(&profile->totals, 0, sizeof profile->totals);
    AUTO_FREE total_id *ids = memory_new(before.count, sizeof *ids);
    id_vector scratch = {0};
    for (size_t i = 0; i < before.count; i++) {
        struct total total = before.items[i];
        const uint32_t depth = total.marks & MARK_TRUNCATED_CHAIN ? total.marks >> DEPTH_SHIFT : 0;
        total.marks ^= depth << DEPTH_SHIFT;
        if (depth)
            total.marks &= ~(uint32_t)(depth == deepest ? MARKS_OF_BREAKS : MARK_TRUNCATED_CHAIN);
        if (depth && depth != deepest)
            total.stack = without_root(profile, total.stack, &scratch);
        ids[i] = profile_add(profile, total);
    }
    vector_each (sample, &profile->samples)
        sample->total = ids[sample->total];
    vector_each (tick, &profile->activity.ticks)
        tick->total = ids[tick->total];
    profile->activity.latest_tick.count = 0;
    vector_free(&scratch);
    vector_free(&before);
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
    static const char *const older[] = {"60,", "61,", "63,", "69,", "70,", "71,", "79,", "86,"};
    static const char family[] = "GenuineIntel,6,";
    for (size_t i = 0; !info->lbr_depth && text_starts_with(info->cpu_id, family) && i < COUNT_OF(older); i++)
        if (text_starts_with(info->cpu_id + strlen(family), older[i]))
            return 16;
    return info->lbr_depth ? info->lbr_depth : 32;
}

uint32_t depth_mark_of_lbr(const struct recording_info *info, const struct sample_record *sample)
{
    return sample->lbr_calls.left / BRANCH_BYTES >= lbr_depth(info) ? MARK_TRUNCATED_LBR : 0;
}
