#include "profile/runs.h"

#include "base/text.h"
#include "profile/labels.h"

bool label_is_run(const struct profile *profile, const struct label *label)
{
    return !label->text && label->number > 0 && label->number <= MOST_RUNS &&
           text_equal(profile_text(profile, label->key), RUN_LABEL);
}

uint32_t total_run(const struct profile *profile, const struct total *total)
{
    labels_each (label, profile, total->labels)
        if (label_is_run(profile, label))
            return (uint32_t)label->number;
    return 0;
}

uint32_t profile_runs(const struct profile *profile)
{
    return MAX(profile->runs, 1);
}

uint32_t profile_last_run(const struct profile *profile)
{
    uint32_t last = profile_runs(profile);
    vector_each (total, &profile->totals)
        last = profile->runs > 1 ? MAX(last, total_run(profile, total)) : last;
    return last;
}

void profile_recount_runs(struct profile *profile)
{
    bool is_seen[MOST_RUNS + 1] = {false};
    profile->runs = 0;
    vector_each (total, &profile->totals) {
        const uint32_t run = total_run(profile, total);
        profile->runs += run && !is_seen[run];
        is_seen[run] = true;
    }
}
