#include "converters/report/tree.h"

#include "converters/report/ranking.h"

void add_branch(struct row_maker *maker, const struct outline *outline, branch_id id)
{
    const struct branch *branch = &outline->branches.items[id];
    const struct caption *caption = branch_caption(outline, id);
    /* Going up, a branch is a part of the cost of the function at its top, and has none of its own. */
    for (int is_self = 0; is_self <= !outline->goes_up; is_self++) {
        const uint64_t *weights = is_self ? branch->self : branch->total;
        if (request_base(maker->request))
            add_change(maker, is_self ? "Self" : "Total", weights[BEFORE], weights[AFTER], NULL);
        else
            add_cost(maker, is_self ? "Self" : "Total", weights[AFTER], is_self);
    }
    add_name(maker, "Module", COLUMN_MODULE, *caption->module ? caption->module : "-");
    add_name(maker, outline->goes_up ? "Function, then its callers" : "Function", COLUMN_NAME,
             caption_full_text(caption, &maker->sheet->arena));
    maker->row.id = id;
    maker->row.depth = branch->depth;
    end_row(maker);
}

void sheet_add_outline(struct sheet *sheet, const struct write_request *request, struct outline *outline)
{
    struct row_maker maker = row_maker_start(sheet, request, NULL);
    maker.table->is_tree = true;
    AUTO_FREE id_vector rows = outline_rows(outline);
    vector_each (id, &rows)
        add_branch(&maker, outline, *id);
    if (!rows.count)
        maker.table->footer = outline->has_start ? "No function matches." : "There is nothing to show.";
}

static bool has_closed_branch(const struct outline *outline, const struct sheet_table *table)
{
    const struct branch *branches = outline->branches.items;
    bool has_any = branches[ROOT_BRANCH].open_count < branches[ROOT_BRANCH].child_count;
    vector_each (row, &table->rows)
        has_any |= branches[row->id].open_count < branches[row->id].child_count;
    return has_any;
}

void sheet_add_tree(struct sheet *sheet, const struct write_request *request, const regex_t *start,
                    size_t most)
{
    struct costs *costs = ranking_costs_new(request, NULL);
    struct outline *outline =
        outline_new(costs->tree, request_series(request), request->base, request->view.weight,
                    (struct outline_options){request->view.reverse, start});
    outline_open_heaviest(outline, most, request->report.top ? 0 : TREE_LEAST_SHARE);
    sheet_add_outline(sheet, request, outline);
    struct sheet_table *table = vector_last(&sheet->tables);
    if (has_closed_branch(outline, table))
        table->footer = "Lighter branches are left out; --top N shows the N heaviest.";
    outline_free(outline);
    costs_free(costs);
}
