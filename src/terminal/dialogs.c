#include "terminal/dialogs.h"

#include "converters/report/figures.h"
#include "converters/report/heading.h"
#include "converters/report/pen.h"

static void add_owner(struct row_maker *maker, const struct owner_share *share, uint32_t id)
{
    const char *name =
        arena_format(&maker->sheet->arena, *share->name ? "%s (%s)" : "%s", share->label.value, share->name);
    add_cost(maker, "Total", share->weight, false);
    add_name(maker, "Key", COLUMN_NAME, share->label.key);
    add_name(maker, "Value", COLUMN_NAME, name);
    maker->row.id = id;
    end_row(maker);
}

void sheet_add_owners(struct sheet *sheet, const struct write_request *request,
                      const struct owner_shares *shares)
{
    struct write_request alone = *request;
    alone.base = (struct series){0};
    struct row_maker maker = row_maker_start(sheet, &alone, NULL);
    add_owner(&maker, &(struct owner_share){{"all", "every sample"}, "", maker.whole}, NO_ID);
    vector_each (share, shares) {
        /* Ids mean nothing in another run. */
        if (!request_base(request) ||
            !(text_equal(share->label.key, "pid") || text_equal(share->label.key, "tid")))
            add_owner(&maker, share, (uint32_t)(share - shares->items));
    }
}

void sheet_add_metrics(struct sheet *sheet, const struct write_request *request)
{
    const struct profile *profile = request->profile;
    struct row_maker maker = row_maker_start(sheet, request, NULL);
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct series series = {profile, id};
        const struct metric *metric = &profile->metrics.items[id];
        if ((request_base(request) && !series_exists(series_in(request_base(request), series))) ||
            (request->view.weight == WEIGHT_SAMPLES && !metric->counts_samples))
            continue;
        const char *unit = view_unit(&request->view, profile, id);
        add_name(&maker, "Weight", COLUMN_FIGURE,
                 weight_text(unit, series_whole(series, request->view.weight)).text);
        add_name(&maker, "Metric", COLUMN_NAME, profile_text(profile, metric->name));
        maker.row.id = id;
        end_row(&maker);
    }
}

struct wrapper {
    struct row_maker maker;
    char_vector line;
};

static void put_wrapped(void *context, const char *text, enum tone tone)
{
    (void)tone;
    struct wrapper *wrapper = context;
    text_append(&wrapper->line, "%s", *text == '\n' ? "" : text);
    if (*text == '\n') {
        add_name(&wrapper->maker, "", COLUMN_SOURCE, wrapper->line.items);
        end_row(&wrapper->maker);
        wrapper->line.count = 0;
    }
}

void sheet_add_notes(struct sheet *sheet, const struct write_request *request, size_t width)
{
    AUTO(sheet_deinit) struct sheet said = {0};
    sheet_add_heading(&said, request, false);
    if (request_base(request))
        sheet_add_verdict(&said, request);
    vector_each (caution, request->cautions)
        vector_push(&said.cautions, *caution);
    struct wrapper wrapper = {row_maker_start(sheet, request, NULL)};
    AUTO(pen_free) struct pen pen = {put_wrapped, &wrapper, width, true};
    pen_sheet(&pen, &said);
    vector_free(&wrapper.line);
}

void sheet_add_help(struct sheet *sheet)
{
    static const char *const keys[][2] = {
        {"Tab, or 1 to 4", "Functions, tree from the roots, from the leaves, flame graph"},
        {"i", "Invert the tree"},
        {"c  e", "Callers, callees of the function at the cursor"},
        {"l  a", "Its lines of source, its instructions"},
        {"Enter", "Show callers, open or close a branch, zoom, or choose"},
        {"Right Left + -", "Open and close a branch"},
        {"E  C", "Open the heavy branches, close all"},
        {"/  n  N", "Search for text or a regular expression; next, previous"},
        {"s", "Sort by self or by total"},
        {"f", "Focus: keep the stacks through this function"},
        {"x", "Hide this function; its own cost goes to its callers"},
        {"p", "Pick a program, thread or label"},
        {"m", "Choose the metric"},
        {"u Backspace Esc", "Undo; in the flame graph the last two first zoom out"},
        {"w", "What was recorded, and the warnings"},
        {"P", "Show the command line for this view"},
        {"j k Space b g G", "Move as in less; so do the arrows and the paging keys"},
        {"q", "Quit, and print the command line"},
    };
    struct sheet_table *table = sheet_add_table(sheet, NULL);
    vector_push(&table->columns, (struct sheet_column){"Key", COLUMN_NAME});
    vector_push(&table->columns, (struct sheet_column){"Action", COLUMN_SOURCE});
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        vector_push(&table->rows, (struct sheet_row){{{keys[i][0]}, {keys[i][1]}}});
}
