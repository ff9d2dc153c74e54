#include "converters/report/strip.h"

#include <math.h>

#include "base/text.h"
#include "profile/activity.h"

enum { WIDEST = 128, COLUMNS_PER_LABEL = 10, HEIGHTS = 8 };

static const char *describe_bars(struct sheet *sheet, const double *sums, size_t count)
{
    static const char *const bars[HEIGHTS + 1] = {" ",      "\u2581", "\u2582", "\u2583", "\u2584",
                                                  "\u2585", "\u2586", "\u2587", "\u2588"};
    double highest = 1;
    for (size_t i = 0; i < count; i++)
        highest = fmax(highest, sums[i]);
    AUTO_FREE char_vector text = {0};
    for (size_t i = 0; i < count; i++)
        text_append(&text, "%s", bars[sums[i] > 0 ? MAX(lround(sums[i] / highest * HEIGHTS), 1) : 0]);
    return arena_string(&sheet->arena, text.items);
}

/* The least of 1, 2 or 5 times a power of ten. */
static double round_up(double amount)
{
    const double unit = pow(10, floor(log10(amount)));
    return unit * (amount <= unit ? 1 : amount <= 2 * unit ? 2 : amount <= 5 * unit ? 5 : 10);
}

static const char *describe_scale(struct sheet *sheet, double from_s, double column_s, size_t count,
                                  size_t room)
{
    const double step_s = round_up(COLUMNS_PER_LABEL * column_s), first = ceil(from_s / step_s - 1e-9);
    AUTO_FREE char_vector text = {0};
    text_append(&text, "%s", "");
    for (size_t i = 0; i < count; i++) {
        const double time_s = (first + (double)i) * step_s;
        const size_t column = (size_t)fmax((time_s - from_s) / column_s + 1e-6, 0);
        AUTO_FREE char *label = string_format("|%.9g s", fabs(time_s));
        if (column <= count && column >= text.count && column + strlen(label) <= room)
            text_append(&text, "%*s%s", (int)(column - text.count), "", label);
    }
    return arena_string(&sheet->arena, text.items);
}

void sheet_add_strip(struct sheet *sheet, const struct write_request *request)
{
    const struct profile *profile = request->profile;
    const struct activity *activity = &profile->activity;
    const size_t buckets = activity_bucket_count(activity), room = MIN(request->terminal.columns, WIDEST);
    if (buckets < 2)
        return;
    /* Columns with unequal numbers of buckets, or with less than a period, would show a ripple that is not
     * there. */
    const struct total sum = profile_sum(profile, request->view.metric);
    const size_t fillable =
        series_has_sleep(request_series(request)) ? room : MIN(room, MAX(sum.samples / 2, 2));
    const size_t per_column = (buckets + fillable - 1) / fillable,
                 count = (buckets + per_column - 1) / per_column;
    double sums[WIDEST] = {0};
    bool has_any = false;
    vector_each (tick, &activity->ticks) {
        if (profile->totals.items[tick->total].metric == request->view.metric) {
            sums[tick->bucket / per_column] +=
                (double)(request->view.weight == WEIGHT_SAMPLES ? tick->samples : tick->weight);
            has_any = true;
        }
    }
    if (!has_any)
        return;
    vector_push(&sheet->notes, describe_bars(sheet, sums, count));
    vector_push(&sheet->notes, describe_scale(sheet, (double)activity->from_ns / 1e9,
                                              (double)per_column * (double)activity_bucket_ns(activity) / 1e9,
                                              count, request->terminal.columns));
}
