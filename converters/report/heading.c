#include "converters/report/heading.h"

#include <inttypes.h>

#include "findings/wording.h"
#include "profile/labels.h"
#include "views/costs/costs.h"
#include "views/costs/ipc.h"

enum { OTHER_METRICS_NAMED = 8, NOTABLE_GROWTH_PERCENT = 1 };

/* Such as "1.50 s in 1500 samples". */
static const char *describe_whole(struct sheet *sheet, const struct write_request *request,
                                  struct series series)
{
    const struct metric *metric = &series.profile->metrics.items[series.metric];
    const char *unit = view_unit(&request->view, series.profile, series.metric);
    const bool speaks_for_itself = text_equal(unit, "nanoseconds") || text_equal(unit, "count") || !*unit;
    const char *text = arena_format(&sheet->arena, "%s%s%s",
                                    weight_text(unit, series_whole(series, request->view.weight)).text,
                                    speaks_for_itself ? "" : " ", speaks_for_itself ? "" : unit);
    if (metric->unscaled_samples)
        return arena_format(&sheet->arena, "%s, normalized from %" PRIu64 " samples", text,
                            metric->unscaled_samples);
    if (!metric->counts_samples || request->view.weight == WEIGHT_SAMPLES)
        return text;
    const uint64_t samples = series_whole(series, WEIGHT_SAMPLES);
    return arena_format(&sheet->arena, "%s in %" PRIu64 " sample%s", text, samples, samples == 1 ? "" : "s");
}

static void add_comparison(struct sheet *sheet, const struct write_request *request)
{
    const struct view *view = &request->view;
    const double before = (double)series_whole(request->base, view->weight);
    const double after = (double)series_whole(request_series(request), view->weight);
    const char *base = describe_whole(sheet, request, request->base);
    SHEET_NOTE(sheet, "Base: %s", base);
    if (before > 0)
        SHEET_NOTE(sheet, "Change: %+.2f%%; every change is a share of the whole base",
                   100 * (after - before) / before);
    vector_each (difference, &request->comparison->differences)
        SHEET_NOTE(sheet, "Caution: %s", finding_sentence(difference, &sheet->arena));
}

void sheet_add_verdict(struct sheet *sheet, const struct write_request *request)
{
    const struct comparison *comparison = request->comparison;
    const double percent = comparison->has_gate ? comparison->gate_percent : NOTABLE_GROWTH_PERCENT;
    struct growths own = {0};
    if (!comparison->has_gate)
        own = growths_find(request_series(request), request->base, request->view.weight, percent);
    const struct growths *growths = comparison->has_gate ? &comparison->growths : &own;
    const bool grew = growths->sentences.count > 0;
    const char *start = !comparison->has_gate ? grew ? "A" : "No"
                        : grew                ? "The gate failed: a"
                                              : "The gate passed: no";
    sheet->verdict = arena_format(&sheet->arena, "%s function grew by more than %g%% of the base%s", start,
                                  percent, grew ? "" : ", sampling noise aside");
    vector_each (sentence, &growths->sentences)
        vector_push(&sheet->culprits, arena_string(&sheet->arena, *sentence));
    if (grew)
        vector_push(&sheet->culprits, arena_format(&sheet->arena, "Its path: %s", growths->path));
    if (request->base.profile->metrics.items[request->base.metric].unscaled_samples)
        SHEET_NOTE(
            sheet,
            "The base was scaled to the same total, so shares are compared: what grew makes all else shrink");
    growths_free(&own);
}

static void add_states(struct sheet *sheet, const struct write_request *request)
{
    static const char *const states[][2] = {
        {"running", "running"}, {"blocked", "blocked"}, {"preempted", "waiting for a CPU after preemption"}};
    const struct profile *profile = request->profile;
    uint64_t sums[COUNT_OF(states)] = {0};
    vector_each (total, &profile->totals)
        labels_each (label, profile,
                     total->metric == request->view.metric ? profile->threads.items[total->thread].labels
                                                           : NO_LABELS)
            for (size_t i = 0; i < COUNT_OF(states); i++)
                if (text_equal(profile_text(profile, label->key), STATE_LABEL) &&
                    text_equal(profile_text(profile, label->text), states[i][0]))
                    sums[i] = weight_add(sums[i], total_weight(total, request->view.weight));
    const uint64_t whole = series_whole(request_series(request), request->view.weight);
    char_vector text = {0};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (sums[i])
            text_append(&text, "%s%s %s", text.count ? ", " : "", sheet_share(sheet, sums[i], whole),
                        states[i][1]);
    if (text.count)
        SHEET_NOTE(sheet, "Of that: %s", text.items);
    vector_free(&text);
}

static void add_origin(struct sheet *sheet, const struct profile *profile)
{
    if (profile->command_line)
        SHEET_NOTE(sheet, "Command: %s", profile_text(profile, profile->command_line));
    char_vector text = {0};
    if (profile->duration_ns)
        text_append(&text, " for %s", text_duration((double)profile->duration_ns).text);
    if (profile->host)
        text_append(&text, " on %s", profile_text(profile, profile->host));
    if (profile->perf_version)
        text_append(&text, " by perf %s", profile_text(profile, profile->perf_version));
    if (text.count)
        SHEET_NOTE(sheet, "Recorded%s", text.items);
    vector_free(&text);
}

static void add_other_metrics(struct sheet *sheet, const struct profile *profile, metric_id shown)
{
    char_vector names = {0};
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
    vector_free(&names);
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
                     describe_whole(sheet, request, request_series(request)));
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
    if (series_has_sleep(request_series(request)) && !request->report.parent && !request->report.source)
        SHEET_NOTE(sheet, "A sleep is the self cost of the function that began it, outside the kernel and "
                          "system libraries");
    if (request->report.parent)
        SHEET_NOTE(sheet, "Each stack counts for its nearest frame that matches %s", request->report.parent);
}
