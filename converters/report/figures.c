#include "converters/report/figures.h"

#include <math.h>

#include "views/costs/costs.h"

/* Shares from here up stand out in colour. */
#define NOTABLE_COST 0.05
#define NOTABLE_CHANGE 0.01

struct row_maker row_maker_start(struct sheet *sheet, const struct write_request *request,
                                 const char *heading)
{
    const struct view *view = &request->view;
    return (struct row_maker){
        sheet,
        sheet_add_table(sheet, heading),
        request,
        series_whole(request_base(request) ? request->base : request_series(request), view->weight),
        view_unit(view, request->profile, view->metric),
        request_base(request) && noise_has_runs(&request->comparison->noise),
    };
}

void add_cell(struct row_maker *maker, const char *title, enum column_role role, struct cell cell)
{
    if (maker->table->rows.count == 0)
        vector_push(&maker->table->columns, (struct sheet_column){title, role});
    maker->row.cells[maker->cell_count++] = cell;
}

void add_name(struct row_maker *maker, const char *title, enum column_role role, const char *text)
{
    add_cell(maker, title, role, (struct cell){arena_string(&maker->sheet->arena, text)});
}

static void add_weight(struct row_maker *maker, const char *title, uint64_t weight)
{
    const struct short_text amount = maker->shows_means
                                         ? mean_weight_text(maker->unit, (double)weight, maker->request->runs)
                                         : weight_text(maker->unit, weight);
    add_name(maker, title, COLUMN_DETAIL, amount.text);
}

void add_cost(struct row_maker *maker, const char *title, uint64_t weight, bool may_stand_out)
{
    const bool stands_out = may_stand_out && (double)weight >= NOTABLE_COST * (double)maker->whole;
    add_cell(
        maker, title, COLUMN_SHARE,
        (struct cell){sheet_share(maker->sheet, weight, maker->whole), stands_out ? TONE_HOT : TONE_PLAIN});
    add_weight(maker, "Weight", weight);
}

void add_listed_cost(struct row_maker *maker, struct cost cost, const char *nothing, enum tone tone)
{
    for (int is_self = 0; is_self <= 1; is_self++) {
        const uint64_t weight = is_self ? cost.self : cost.total;
        add_cell(maker, is_self ? "Self" : "Total", COLUMN_SHARE,
                 weight ? (struct cell){sheet_share(maker->sheet, weight, maker->whole), tone}
                        : (struct cell){nothing});
        add_name(maker, "Weight", COLUMN_DETAIL, weight ? weight_text(maker->unit, weight).text : nothing);
    }
}

void add_change(struct row_maker *maker, const char *title, uint64_t before, uint64_t after,
                const double *margin)
{
    const double whole = (double)maker->whole, change = (double)after - (double)before;
    const double share = maker->whole ? change / whole : 0;
    const bool is_notable = fabs(share) >= NOTABLE_CHANGE && (!margin || fabs(change) > *margin);
    struct arena *arena = &maker->sheet->arena;
    add_cell(maker, title, COLUMN_SHARE,
             (struct cell){after && !maker->whole ? "new" : arena_format(arena, "%+.2f%%", 100 * share),
                           !is_notable ? TONE_PLAIN
                           : share > 0 ? TONE_HOT
                                       : TONE_GOOD});
    if (margin)
        add_cell(maker, "Noise", COLUMN_FIGURE,
                 (struct cell){maker->whole ? arena_format(arena, "±%.2f%%", 100 * *margin / whole) : "-",
                               TONE_FAINT});
    add_weight(maker, "Base", before);
    add_weight(maker, "Now", after);
}

void end_row(struct row_maker *maker)
{
    vector_push(&maker->table->rows, maker->row);
    maker->row = (struct sheet_row){0};
    maker->cell_count = 0;
}
