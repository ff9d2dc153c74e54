#include "converters/report/fill.h"

#include <inttypes.h>

#include "converters/report/callers.h"
#include "converters/report/heading.h"
#include "views/ipc.h"

/* Shares from here up stand out in colour. */
#define NOTABLE_SELF 0.05
#define NOTABLE_CHANGE 0.01

/* The metrics that a report draws on. */
enum source { SOURCE_NOW, SOURCE_BASE, SOURCE_CALLS, SOURCE_CYCLES, SOURCE_INSTRUCTIONS, SOURCE_COUNT };

struct builder {
    struct sheet *sheet;
    const struct write_request *request;
    struct costs *costs;
    struct cost *costs_of[SOURCE_COUNT]; /* by row; NULL for what the profile lacks */
    uint64_t whole;                      /* what shares are of */
    const char *unit;
    struct sheet_row row; /* in the making */
    size_t cell_count;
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

static void measure(struct builder *builder, const regex_t *parent)
{
    const struct write_request *request = builder->request;
    const struct profile *profile = request->profile, *base = request_base(request);
    const struct view *view = &request->view;
    struct ipc_metrics ipc;
    const bool has_ipc = !base && ipc_find_metrics(profile, &ipc);
    const metric_id metrics[SOURCE_COUNT] = {
        [SOURCE_NOW] = view->metric,
        [SOURCE_BASE] = NO_ID,
        [SOURCE_CALLS] = base ? NO_ID : find_calls(profile),
        [SOURCE_CYCLES] = has_ipc ? ipc.cycles : NO_ID,
        [SOURCE_INSTRUCTIONS] = has_ipc ? ipc.instructions : NO_ID,
    };
    builder->costs = costs_new(
        profile, view, (struct call_tree_options){.metrics = metrics, SOURCE_COUNT, .base = base}, parent);
    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        const struct series series =
            source == SOURCE_BASE ? request->base : (struct series){profile, metrics[source]};
        if (series_exists(series))
            builder->costs_of[source] =
                costs_by_row(builder->costs, series, source <= SOURCE_BASE ? view->weight : WEIGHT_PERIOD);
    }
    builder->whole = series_whole(base ? request->base : request_series(request), view->weight);
    builder->unit = view_unit(view, profile, view->metric);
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
    int order = builder->request->report.sort == SORT_SELF ? COMPARE(b.self, a.self) : 0;
    order = order ? order : COMPARE(b.total, a.total);
    order = order ? order : COMPARE(b.self, a.self);
    return order ? order : COMPARE(a_row, b_row);
}

static id_vector rank_rows(const struct builder *builder)
{
    id_vector rows = {0};
    for (uint32_t row = 0; row < builder->costs->row_count; row++) {
        const struct cost cost = prominence(builder, row);
        const struct cost *calls = builder->costs_of[SOURCE_CALLS];
        if (cost.self || cost.total || (calls && calls[row].self))
            vector_push(&rows, row);
    }
    vector_sort_with(&rows, compare_rows, builder);
    return rows;
}

/* The first row's cells define the columns. */
static void add_cell(struct builder *builder, const char *title, enum column_role role, struct cell cell)
{
    if (builder->sheet->rows.count == 0)
        vector_push(&builder->sheet->columns, (struct sheet_column){title, role});
    builder->row.cells[builder->cell_count++] = cell;
}

static void add_weight(struct builder *builder, const char *title, uint64_t weight)
{
    const char *text = arena_string(&builder->sheet->arena, weight_text(builder->unit, weight).text);
    add_cell(builder, title, COLUMN_DETAIL, (struct cell){text});
}

static void add_cost(struct builder *builder, const char *title, uint64_t weight, enum tone tone)
{
    add_cell(builder, title, COLUMN_SHARE,
             (struct cell){sheet_share(builder->sheet, weight, builder->whole), tone});
    add_weight(builder, "Weight", weight);
}

static void add_change(struct builder *builder, const char *title, uint64_t before, uint64_t after)
{
    const double share = builder->whole ? ((double)after - (double)before) / (double)builder->whole : 0;
    const struct cell cell = {
        after && !builder->whole ? "new" : arena_format(&builder->sheet->arena, "%+.2f%%", 100 * share),
        share >= NOTABLE_CHANGE    ? TONE_HOT
        : share <= -NOTABLE_CHANGE ? TONE_GOOD
                                   : TONE_PLAIN,
    };
    add_cell(builder, title, COLUMN_SHARE, cell);
    add_weight(builder, "Base", before);
    add_weight(builder, "Now", after);
}

static void add_ipc(struct builder *builder, const char *title, uint64_t instructions, uint64_t cycles)
{
    const char *text =
        cycles ? arena_format(&builder->sheet->arena, "%.2f", (double)instructions / (double)cycles) : "-";
    add_cell(builder, title, COLUMN_FIGURE, (struct cell){text});
}

static void add_names(struct builder *builder, uint32_t row)
{
    const struct captions *captions = &builder->costs->tree->captions;
    const struct caption caption =
        row < captions->count ? captions->items[row] : (struct caption){"[other]", .module = ""};
    struct arena *arena = &builder->sheet->arena;
    add_cell(builder, "Module", COLUMN_MODULE,
             (struct cell){arena_string(arena, *caption.module ? caption.module : "-")});
    add_cell(builder, builder->costs->by_parent ? "Parent" : "Function", COLUMN_FUNCTION,
             (struct cell){arena_string(arena, caption.text)});
}

static void add_row(struct builder *builder, uint32_t row)
{
    struct cost *const *costs_of = builder->costs_of;
    const struct cost now = costs_of[SOURCE_NOW][row];
    builder->cell_count = 0;
    if (costs_of[SOURCE_BASE]) {
        add_change(builder, "Total", costs_of[SOURCE_BASE][row].total, now.total);
        add_change(builder, "Self", costs_of[SOURCE_BASE][row].self, now.self);
    } else {
        add_cost(builder, "Total", now.total, TONE_PLAIN);
        add_cost(builder, "Self", now.self,
                 (double)now.self >= NOTABLE_SELF * (double)builder->whole ? TONE_HOT : TONE_PLAIN);
    }
    if (costs_of[SOURCE_CALLS])
        add_cell(builder, "Calls", COLUMN_FIGURE,
                 (struct cell){
                     arena_format(&builder->sheet->arena, "%" PRIu64, costs_of[SOURCE_CALLS][row].self)});
    if (costs_of[SOURCE_CYCLES]) {
        add_ipc(builder, "Total IPC", costs_of[SOURCE_INSTRUCTIONS][row].total,
                costs_of[SOURCE_CYCLES][row].total);
        add_ipc(builder, "Self IPC", costs_of[SOURCE_INSTRUCTIONS][row].self,
                costs_of[SOURCE_CYCLES][row].self);
    }
    add_names(builder, row);
    vector_push(&builder->sheet->rows, builder->row);
}

static void add_table(struct builder *builder, size_t most_rows)
{
    struct sheet *sheet = builder->sheet;
    id_vector rows = rank_rows(builder);
    if (rows.count == 0)
        sheet->footer = builder->costs_of[SOURCE_BASE] ? "No function changed." : "There is nothing to show.";
    if (rows.count > most_rows) {
        sheet->footer =
            arena_format(&sheet->arena, "%zu more; --top %zu shows all.", rows.count - most_rows, rows.count);
        rows.count = most_rows;
    }
    vector_each (row, &rows)
        add_row(builder, *row);
    if (builder->request->report.callers)
        sheet_add_callers(sheet, builder->request, builder->costs, &rows);
    vector_free(&rows);
}

bool sheet_init(struct sheet *sheet, const struct write_request *request, size_t default_rows,
                struct error *error)
{
    *sheet = (struct sheet){0};
    const struct report_options *options = &request->report;
    regex_t parent;
    if (options->parent && regcomp(&parent, options->parent, REG_EXTENDED | REG_NOSUB) != 0)
        return FAIL(error, "--parent %s is not a regular expression", options->parent);
    struct builder builder = {.sheet = sheet, .request = request};
    measure(&builder, options->parent ? &parent : NULL);
    if (options->parent)
        regfree(&parent);

    sheet_add_heading(sheet, request);
    add_table(&builder, options->top ? options->top : default_rows);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        free(builder.costs_of[source]);
    costs_free(builder.costs);
    return true;
}

void sheet_deinit(struct sheet *sheet)
{
    vector_free(&sheet->notes);
    vector_free(&sheet->columns);
    vector_free(&sheet->rows);
    vector_free(&sheet->chains);
    arena_free(&sheet->arena);
}
