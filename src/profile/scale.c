#include "profile/scale.h"

#include <math.h>

struct scaling {
    uint64_t whole, target;
    uint64_t sum, scaled_sum; /* so far */
};

/* Rounds the running sum rather than each term, so that many small terms still add up to the target. */
static void scale(struct scaling *scaling, uint64_t *value)
{
    if (!scaling->whole)
        return;
    scaling->sum = weight_add(scaling->sum, *value);
    const uint64_t scaled = (uint64_t)roundl((long double)scaling->sum / scaling->whole * scaling->target);
    *value = (scaling->sum == scaling->whole ? scaling->target : MIN(scaled, scaling->target)) -
             scaling->scaled_sum;
    scaling->scaled_sum += *value;
}

static void scale_metric(struct profile *profile, metric_id id, struct scaling weights,
                         struct scaling samples)
{
    vector_each (total, &profile->totals) {
        if (total->metric == id) {
            scale(&weights, &total->weight);
            scale(&samples, &total->samples);
        }
    }
}

void profile_scale_to(struct profile *profile, const struct profile *model)
{
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        struct metric *metric = &profile->metrics.items[id];
        const metric_id match = profile_find_metric(model, profile_text(profile, metric->name));
        if (match == NO_ID)
            continue;
        const struct total whole = profile_sum(profile, id), target = profile_sum(model, match);
        metric->unscaled_samples = model->metrics.items[match].counts_samples ? whole.samples : 0;
        scale_metric(profile, id, (struct scaling){whole.weight, target.weight},
                     (struct scaling){metric->unscaled_samples, target.samples});
    }
}

static struct scaling by_factor(uint64_t whole, double factor)
{
    return (struct scaling){whole, (uint64_t)fminl(roundl((long double)whole * factor), INT64_MAX)};
}

void profile_scale_by(struct profile *profile, double factor)
{
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct total whole = profile_sum(profile, id);
        scale_metric(profile, id, by_factor(whole.weight, factor), by_factor(whole.samples, factor));
    }
}
