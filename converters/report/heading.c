#include "converters/report/heading.h"

#include <inttypes.h>

#include "views/costs.h"
#include "views/ipc.h"

enum { OTHER_METRICS_NAMED = 8 };

#define ADD_NOTE(sheet, ...) vector_push(&(sheet)->notes, arena_format(&(sheet)->arena, __VA_ARGS__))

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
    ADD_NOTE(sheet, "Base: %s", base);
    if (before > 0)
        ADD_NOTE(sheet, "Change: %+.2f%%; every change is a share of the whole base",
                 100 * (after - before) / before);
}

static void add_origin(struct sheet *sheet, const struct profile *profile)
{
    if (profile->command_line)
        ADD_NOTE(sheet, "Command: %s", profile_text(profile, profile->command_line));
    char_vector text = {0};
    if (profile->duration_ns)
        text_append(&text, " for %s", text_duration((double)profile->duration_ns).text);
    if (profile->host)
        text_append(&text, " on %s", profile_text(profile, profile->host));
    if (profile->perf_version)
        text_append(&text, " by perf %s", profile_text(profile, profile->perf_version));
    if (text.count)
        ADD_NOTE(sheet, "Recorded%s", text.items);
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
        ADD_NOTE(sheet, "Other metrics, for -e: %s", names.items);
    vector_free(&names);
}

static void add_ipc(struct sheet *sheet, const struct profile *profile)
{
    struct ipc_metrics ipc;
    if (!ipc_find_metrics(profile, &ipc))
        return;
    const uint64_t cycles = profile_sum(profile, ipc.cycles).weight;
    if (cycles)
        ADD_NOTE(sheet, "IPC: %.2f", (double)profile_sum(profile, ipc.instructions).weight / (double)cycles);
    if (!ipc.read_together)
        ADD_NOTE(sheet, "IPC is rough: the events were not read as one group ({cycles,instructions}:S)");
}

void sheet_add_heading(struct sheet *sheet, const struct write_request *request)
{
    const struct profile *profile = request->profile;
    const metric_id metric = request->view.metric;
    sheet->title =
        arena_format(&sheet->arena, "%s: %s", profile_text(profile, profile->metrics.items[metric].name),
                     describe_whole(sheet, request, request_series(request)));
    if (request_base(request))
        add_comparison(sheet, request);
    add_origin(sheet, profile);
    add_other_metrics(sheet, profile, metric);
    if (!request_base(request))
        add_ipc(sheet, profile);
    if (request->report.parent)
        ADD_NOTE(sheet, "Each stack counts for its nearest frame that matches %s", request->report.parent);
}
