#include "resolve/stacks/depth_limits.h"

#include "base/text.h"
#include "profile/profile.h"

enum {
    DEFAULT_DEPTH = 127,  /* of kernel.perf_event_max_stack */
    DEFERRED_DEPTH = 510, /* a page, less two words of the kernel's own */
    OFF_CPU_DEPTH = 32,
};

/* perf does not record the sysctl. So the deepest chain yet is taken for cut if its depth is one that people
 * set. */
uint32_t depth_mark_of_unjudged(uint32_t depth, uint32_t *deepest_so_far)
{
    if (depth < DEFAULT_DEPTH || depth < *deepest_so_far)
        return 0;
    *deepest_so_far = depth;
    return (depth & (depth - 1)) == 0 || (depth & (depth + 1)) == 0 || depth % 100 == 0 ? MARK_TRUNCATED_CHAIN
                                                                                        : 0;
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
