#include "profile/runs.h"

#include "base/text.h"
#include "profile/labels.h"

bool label_is_run(const struct profile *profile, const struct label *label)
{
    return !label->text && label->number > 0 && label->number <= INT32_MAX &&
           text_equal(profile_text(profile, label->key), RUN_LABEL);
}

uint32_t total_run(const struct profile *profile, const struct total *total)
{
    labels_each (label, profile, total->labels)
        if (label_is_run(profile, label))
            return (uint32_t)label->number;
    return 0;
}

struct run_span profile_runs(const struct profile *profile)
{
    if (!string_find(&profile->strings, RUN_LABEL))
        return (struct run_span){1, 1};
    TABLE(uint32_t) numbers = {0};
    struct run_span span = {1, 1};
    bool all_have_one = true;
    vector_each (total, &profile->totals) {
        const uint32_t run = total_run(profile, total);
        table_intern(&numbers, &run, sizeof run);
        all_have_one &= run != 0;
        span.last = MAX(span.last, run);
    }
    span.count = all_have_one ? (uint32_t)MAX(numbers.count, 1) : 1;
    table_free(&numbers);
    return span;
}
