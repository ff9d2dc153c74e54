#include "converters/report/ranking.h"

#include <inttypes.h>

#include "converters/report/callers.h"
#include "converters/report/figures.h"
#include "views/costs/ipc.h"

/* The metrics that a report draws on. */
enum source { SOURCE_NOW, SOURCE_BASE, SOURCE_CALLS, SOURCE_CYCLES, SOURCE_INSTRUCTIONS, SOURCE_COUNT };

struct builder {
    struct row_maker maker;
    const struct write_request *request;
    const struct costs *costs;
    bool by_self;
    struct cost *costs_of[SOURCE_COUNT]; /* by row; NULL for what the profile lacks */
    struct margin *margins;              /* by row; NULL unless several runs are compared */
};

static metric_id find_calls(const struct profile *profile)
{
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct metric *metric = &profile->metrics.items[id];
        if (metric->kind == METRIC_TRACED && text_equal(profile_text(profile, metric->name), "calls"))
            return id;
    }
    return NO_ID;
}

static void choose_metrics(const struct write_request *request, metric_id metrics[SOURCE_COUNT])
{
    struct ipc_metrics ipc;
    const bool compares = request_base(request),
               has_ipc = !compares && ipc_find_metrics(request->profile, &ipc);
    metrics[SOURCE_NOW] = request->view.metric;
    metrics[SOURCE_BASE] = NO_ID;
    metrics[SOURCE_CALLS] = compares ? NO_ID : find_calls(request->profile);
    metrics[SOURCE_CYCLES] = has_ipc ? ipc.cycles : NO_ID;
    metrics[SOURCE_INSTRUCTIONS] = has_ipc ? ipc.instructions : NO_ID;
}

struct costs *ranking_costs_new(const struct write_request *request, const regex_t *parent)
{
    metric_id metrics[SOURCE_COUNT];
    choose_metrics(request, metrics);
    return costs_new(request->profile, &request->view,
                     (struct costs_options){metrics, SOURCE_COUNT, request_base(request),
                                            request->report.breakdown, parent,
                                            .bills_sleep_to_own_code = true});
}

static void measure(struct builder *builder)
{
    const struct write_request *request = builder->request;
    const struct view *view = &request->view;
    metric_id metrics[SOURCE_COUNT];
    choose_metrics(request, metrics);
    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        const struct series series = source == SOURCE_BASE
                                         ? request->base
                                         : (struct series){request->profile, metrics[source], request->lens};
        if (series_exists(series))
            builder->costs_of[source] =
                costs_by_row(builder->costs, series, source <= SOURCE_BASE ? view->weight : WEIGHT_PERIOD);
    }
    if (request_base(request) && noise_has_runs(&request->comparison->noise))
        builder->margins = noise_by_row(&request->comparison->noise, builder->costs);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* What ranks a row: its cost, or how far that has moved from the base. */
static struct cost prominence(const struct builder *builder, uint32_t row)
{
    const struct cost now = builder->costs_of[SOURCE_NOW][row];
    const struct cost base =
        builder->costs_of[SOURCE_BASE] ? builder->costs_of[SOURCE_BASE][row] : (struct cost){0};
    return (struct cost){distance(now.self, base.self), distance(now.total, base.total)};
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct builder *builder = context;
    const uint32_t a_row = *(const uint32_t *)left, b_row = *(const uint32_t *)right;
    const struct cost a = prominence(builder, a_row), b = prominence(builder, b_row);
    int order = builder->by_self ? COMPARE(b.self, a.self) : 0;
    order = order ? order : COMPARE(b.total, a.total);
    order = order ? order : COMPARE(b.self, a.self);
    return order ? order : COMPARE(a_row, b_row);
}

static id_vector rank_rows(const struct builder *builder)
{
    id_vector rows = {0};
    for (uint32_t row = 0; row < builder->costs->rows.count; row++) {
        const struct cost cost = prominence(builder, row);
        const struct cost *calls = builder->costs_of[SOURCE_CALLS];
        if (cost.self || cost.total || (calls && calls[row].self))
            vector_push(&rows, row);
    }
    vector_sort_with(&rows, compare_rows, builder);
    return rows;
}

/* The start-up code of a runtime changes by as much as all that it runs, and would fill the table. */
static bool only_passes_change_on(const struct builder *builder, uint32_t row)
{
    const struct costs *costs = builder->costs;
    const struct cost change = prominence(builder, row);
    const caption_id frame = costs->rows.items[row].frame;
    return breakdown_has_names(&costs->options.breakdown) && frame != NO_ID &&
           !costs->tree->captions.items[frame].is_own_code && change.self < change.total / 100;
}

static bool is_row_of(const struct builder *builder, uint32_t row, const struct growth *culprit)
{
    const caption_id frame = builder->costs->rows.items[row].frame;
    const struct caption *caption = frame == NO_ID ? NULL : &builder->costs->tree->captions.items[frame];
    return caption && text_equal(caption->text, culprit->function) &&
           text_equal(caption->module, culprit->module) && text_equal(caption->qualifier, culprit->qualifier);
}

/* Without a gate, a little growth is not put before a far larger gain. */
static void lead_with_culprits(const struct builder *builder, id_vector *rows)
{
    const struct comparison *comparison = builder->request->comparison;
    const double least =
        comparison->has_gate || !rows->count ? 0 : (double)prominence(builder, rows->items[0]).self / 2;
    size_t placed = 0;
    vector_each (culprit, &comparison->growths.culprits) {
        size_t at = placed;
        while (at < rows->count && !is_row_of(builder, rows->items[at], culprit))
            at++;
        if (at == rows->count || culprit->weight < least)
            continue;
        const uint32_t row = rows->items[at];
        memmove(rows->items + placed + 1, rows->items + placed, (at - placed) * sizeof row);
        rows->items[placed++] = row;
    }
}

static void add_ipc(struct builder *builder, const char *title, uint64_t instructions, uint64_t cycles)
{
    const char *text =
        cycles ? arena_format(&builder->maker.sheet->arena, "%.2f", (double)instructions / (double)cycles)
               : "-";
    add_cell(&builder->maker, title, COLUMN_FIGURE, (struct cell){text});
}

static void add_thread_values(struct builder *builder, const char *values)
{
    vector_each (key, &builder->costs->options.breakdown.thread_keys) {
        const size_t length = strcspn(values, "\t");
        const char *title = text_equal(*key, "comm")      ? "Comm"
                            : text_equal(*key, "process") ? "Process"
                            : text_equal(*key, "thread")  ? "Thread"
                                                          : *key;
        add_cell(&builder->maker, title, COLUMN_NAME,
                 (struct cell){arena_copy(&builder->maker.sheet->arena, values, length)});
        values += length + (values[length] != '\0');
    }
}

static void add_names(struct builder *builder, uint32_t id)
{
    const struct costs *costs = builder->costs;
    const struct breakdown *by = &costs->options.breakdown;
    const struct row *row = &costs->rows.items[id];
    const struct caption *captions = costs->tree->captions.items;
    const bool has_names = breakdown_has_names(by), has_frame = row->frame != NO_ID;
    add_thread_values(builder, row->group == NO_ID ? "" : captions[row->group].text);
    const char *module = !has_frame  ? ""
                         : has_names ? captions[row->frame].module
                                     : string_text(&costs->strings, row->module);
    if (has_names || by->by_module)
        add_name(&builder->maker, "Module", has_names ? COLUMN_MODULE : COLUMN_NAME,
                 *module     ? module
                 : has_names ? "-"
                             : "[other]");
    if (by->by_file)
        add_name(&builder->maker, "File", COLUMN_NAME,
                 has_frame ? string_text(&costs->strings, row->file) : "[other]");
    if (has_names)
        add_name(&builder->maker, costs->options.parent ? "Parent" : "Function", COLUMN_NAME,
                 has_frame ? caption_full_text(&captions[row->frame], &builder->maker.sheet->arena)
                 : builder->request->lens ? "[hidden]"
                                          : "[other]");
}

static void add_row(struct builder *builder, uint32_t row)
{
    struct cost *const *costs_of = builder->costs_of;
    const struct cost now = costs_of[SOURCE_NOW][row];
    if (costs_of[SOURCE_BASE]) {
        const struct margin *margin = builder->margins ? &builder->margins[row] : NULL;
        const struct cost base = costs_of[SOURCE_BASE][row];
        add_change(&builder->maker, "Total", base.total, now.total, margin ? &margin->total : NULL);
        add_change(&builder->maker, "Self", base.self, now.self, margin ? &margin->self : NULL);
    } else {
        add_cost(&builder->maker, "Total", now.total, false);
        add_cost(&builder->maker, "Self", now.self, true);
    }
    if (costs_of[SOURCE_CALLS])
        add_cell(&builder->maker, "Calls", COLUMN_FIGURE,
                 (struct cell){arena_format(&builder->maker.sheet->arena, "%" PRIu64,
                                            costs_of[SOURCE_CALLS][row].self)});
    if (costs_of[SOURCE_CYCLES]) {
        add_ipc(builder, "Total IPC", costs_of[SOURCE_INSTRUCTIONS][row].total,
                costs_of[SOURCE_CYCLES][row].total);
        add_ipc(builder, "Self IPC", costs_of[SOURCE_INSTRUCTIONS][row].self,
                costs_of[SOURCE_CYCLES][row].self);
    }
    add_names(builder, row);
    builder->maker.row.id = row;
    end_row(&builder->maker);
}

void sheet_add_ranking(struct sheet *sheet, const struct write_request *request, const struct costs *costs,
                       size_t most_rows)
{
    const bool by_self = request->report.sort == SORT_AS_SUITS
                             ? (request_base(request) || series_has_sleep(request_series(request)) ||
                                request->report.callers) &&
                                   !costs->options.parent
                             : request->report.sort == SORT_SELF;
    struct builder builder = {row_maker_start(sheet, request, NULL), request, costs, by_self};
    measure(&builder);
    AUTO_FREE id_vector rows = rank_rows(&builder);
    if (rows.count == 0)
        builder.maker.table->footer =
            request_base(request) ? "No function changed." : "There is nothing to show.";
    const size_t count = rows.count;
    if (request_base(request) && request->report.sort == SORT_AS_SUITS) {
        if (most_rows != SIZE_MAX && !request->report.top)
            vector_retain(row, &rows, !only_passes_change_on(&builder, *row));
        if (breakdown_is_default(&costs->options.breakdown) && !costs->options.parent)
            lead_with_culprits(&builder, &rows);
    }
    rows.count = MIN(rows.count, most_rows);
    if (rows.count < count)
        builder.maker.table->footer =
            arena_format(&sheet->arena, "%zu more; --top %zu shows all.", count - rows.count, count);
    vector_each (row, &rows)
        add_row(&builder, *row);
    if (request->report.callers && breakdown_has_frames(&costs->options.breakdown))
        sheet_add_callers(sheet, request, costs, &rows,
                          by_self && (!request_base(request) || request->report.sort == SORT_SELF ||
                                      series_has_sleep(request_series(request))));
    free(builder.margins);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        free(builder.costs_of[source]);
}
