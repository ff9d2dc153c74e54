#include "converters/report/heading.h"

#include <inttypes.h>

#include "base/text.h"
#include "findings/wording.h"
#include "profile/labels.h"
#include "views/costs/costs.h"
#include "views/costs/ipc.h"

enum { OTHER_METRICS_NAMED = 8 };

static const char *describe_weight(struct sheet *sheet, const char *unit, struct short_text weight)
{
    const bool speaks_for_itself = text_equal(unit, "nanoseconds") || text_equal(unit, "count") || !*unit;
    return arena_format(&sheet->arena, "%s%s%s", weight.text, speaks_for_itself ? "" : " ",
                        speaks_for_itself ? "" : unit);
}

/* Such as " in 1500 samples". */
static const char *describe_samples(struct sheet *sheet, const struct view *view, struct series series,
                                    uint64_t samples)
{
    const struct metric *metric = &series.profile->metrics.items[series.metric];
    if (metric->unscaled_samples)
        return arena_format(&sheet->arena, ", normalized from %" PRIu64 " samples", metric->unscaled_samples);
    return metric->counts_samples && !text_equal(view_unit(view, series.profile, series.metric), "samples")
               ? arena_format(&sheet->arena, " in %" PRIu64 " sample%s", samples, samples == 1 ? "" : "s")
               : "";
}

/* Such as "1.50 s in 1500 samples". */
static const char *describe_whole(struct sheet *sheet, const struct write_request *request,
                                  struct series series)
{
    const struct view *view = &request->view;
    const char *unit = view_unit(view, series.profile, series.metric);
    return arena_format(&sheet->arena, "%s%s%s",
                        describe_weight(sheet, unit, weight_text(unit, series_whole(series, view->weight))),
                        describe_samples(sheet, view, series, series_whole(series, WEIGHT_SAMPLES)),
                        request->runs > 1 ? arena_format(&sheet->arena, ", the sum of %u runs", request->runs)
                                          : "");
}

/* The sides of a comparison need not have as many runs, so it shows their means. */
static const char *describe_side(struct sheet *sheet, const struct write_request *request, enum side side)
{
    const struct view *view = &request->view;
    const struct observations *seen = &request->comparison->noise.sides[side];
    if (!noise_has_runs(&request->comparison->noise))
        return describe_whole(sheet, request, seen->series);
    const char *unit = view_unit(view, seen->series.profile, seen->series.metric);
    const double sum = (double)series_whole(seen->series, view->weight);
    return arena_format(
        &sheet->arena, "%s, %s%s", describe_weight(sheet, unit, mean_weight_text(unit, sum, request->runs)),
        seen->runs > 1 ? arena_format(&sheet->arena, "the mean of %u runs", seen->runs) : "one run",
        seen->samples > 0 ? describe_samples(sheet, view, seen->series, (uint64_t)seen->samples) : "");
}

static void add_comparison(struct sheet *sheet, const struct write_request *request)
{
    const struct noise *noise = &request->comparison->noise;
    const double before = (double)series_whole(request->base, request->view.weight);
    const double after = (double)series_whole(request_series(request), request->view.weight);
    const char *base = describe_side(sheet, request, BEFORE);
    SHEET_NOTE(sheet, "Base: %s", base);
    if (before == 0)
        return;
    const char *margin = noise_has_runs(noise) && !noise->of_shares
                             ? arena_format(&sheet->arena, " ± %.2f%%", 100 * noise_of_whole(noise) / before)
                             : "";
    SHEET_NOTE(sheet, "Change: %+.2f%%%s; every change is a share of the whole base",
               100 * (after - before) / before, margin);
}

void sheet_add_verdict(struct sheet *sheet, const struct write_request *request)
{
    sheet->verdict = comparison_verdict(request->comparison, &sheet->arena);
    comparison_grounds(request->comparison, &sheet->culprits, &sheet->arena);
    if (request->comparison->noise.of_shares)
        SHEET_NOTE(
            sheet,
            "The base was scaled to the same total, so shares are compared: what grew makes all else shrink");
}

void sheet_add_cautions(struct sheet *sheet, const struct write_request *request)
{
    /* On a terminal the summary follows at once, with all the rest. */
    if (request->terminal.columns)
        findings_warnings(&request->comparison->differences, &sheet->cautions, &sheet->arena);
    else
        vector_each (caution, request->cautions)
            vector_push(&sheet->cautions, *caution);
}

static void add_states(struct sheet *sheet, const struct write_request *request)
{
    static const char *const states[][2] = {
        {"running", "running"}, {"blocked", "blocked"}, {"preempted", "waiting for a CPU after preemption"}};
    const struct profile *profile = request->profile;
    uint64_t sums[COUNT_OF(states)] = {0};
    vector_each (total, &profile->totals)
        labels_each (label, profile,
                     series_has_total(request_series(request), (total_id)(total - profile->totals.items))
                         ? total->labels
                         : NO_LABELS)
            for (size_t i = 0; i < COUNT_OF(states); i++)
                if (text_equal(profile_text(profile, label->key), STATE_LABEL) &&
                    text_equal(profile_text(profile, label->text), states[i][0]))
                    sums[i] = weight_add(sums[i], total_weight(total, request->view.weight));
    const uint64_t whole = series_whole(request_series(request), request->view.weight);
    AUTO_FREE char_vector text = {0};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (sums[i])
            text_append(&text, "%s%s %s", text.count ? ", " : "", sheet_share(sheet, sums[i], whole),
                        states[i][1]);
    if (text.count)
        SHEET_NOTE(sheet, "Of that: %s", text.items);
}

static void add_origin(struct sheet *sheet, const struct profile *profile)
{
    if (profile->command_line)
        SHEET_NOTE(sheet, "Command: %s", profile_text(profile, profile->command_line));
    AUTO_FREE char_vector text = {0};
    if (profile->duration_ns)
        text_append(&text, " for %s", text_duration((double)profile->duration_ns).text);
    if (profile->host)
        text_append(&text, " on %s", profile_text(profile, profile->host));
    if (profile->perf_version)
        text_append(&text, " by perf %s", profile_text(profile, profile->perf_version));
    if (text.count)
        SHEET_NOTE(sheet, "Recorded%s", text.items);
}

static void add_other_metrics(struct sheet *sheet, const struct profile *profile, metric_id shown)
{
    AUTO_FREE char_vector names = {0};
    size_t count = 0;
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct metric *metric = &profile->metrics.items[id];
        if (id != shown && count++ < OTHER_METRICS_NAMED)
            text_append(&names, "%s%s", names.count ? ", " : "", profile_text(profile, metric->name));
    }
    if (count > OTHER_METRICS_NAMED)
        text_append(&names, " and %zu more", count - OTHER_METRICS_NAMED);
    if (count)
        SHEET_NOTE(sheet, "Other metrics, for -e: %s", names.items);
}

static void add_ipc(struct sheet *sheet, const struct profile *profile)
{
    struct ipc_metrics ipc;
    if (!ipc_find_metrics(profile, &ipc))
        return;
    const uint64_t cycles = profile_sum(profile, ipc.cycles).weight;
    if (cycles)
        SHEET_NOTE(sheet, "IPC: %.2f",
                   (double)profile_sum(profile, ipc.instructions).weight / (double)cycles);
    if (!ipc.read_together)
        SHEET_NOTE(sheet, "IPC is rough: the events were not read as one group ({cycles,instructions}:S)");
}

void sheet_add_heading(struct sheet *sheet, const struct write_request *request, bool is_brief)
{
    const struct profile *profile = request->profile;
    const metric_id metric = request->view.metric;
    sheet->title =
        arena_format(&sheet->arena, "%s: %s", profile_text(profile, profile->metrics.items[metric].name),
                     request_base(request) ? describe_side(sheet, request, AFTER)
                                           : describe_whole(sheet, request, request_series(request)));
    if (request_base(request))
        add_comparison(sheet, request);
    else if (series_has_sleep(request_series(request)))
        add_states(sheet, request);
    if (!is_brief)
        add_origin(sheet, profile);
    add_other_metrics(sheet, profile, metric);
    if (is_brief)
        return;
    if (!request_base(request))
        add_ipc(sheet, profile);
    if (series_has_sleep(request_series(request)) && !request->report.parent && !request->report.source &&
        !request->report.tree)
        SHEET_NOTE(sheet, "A sleep is the self cost of the function that began it, outside the kernel and "
                          "system libraries");
    if (request->report.parent && !request->report.tree)
        SHEET_NOTE(sheet, "Each stack counts for its nearest frame that matches %s", request->report.parent);
}
