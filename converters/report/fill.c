#include "converters/report/fill.h"

#include "base/pattern.h"
#include "converters/report/glance.h"
#include "converters/report/heading.h"
#include "converters/report/instructions.h"
#include "converters/report/listing.h"
#include "converters/report/ranking.h"
#include "converters/report/strip.h"

/* As many as a person will look at. */
enum { ROWS_AT_A_GLANCE = 30 };

static bool asks_for_nothing(const struct write_request *request)
{
    const struct report_options *options = &request->report;
    return options->sort == SORT_AS_SUITS && !options->top && !options->callers && !options->parent &&
           !options->source && !options->disassemble && breakdown_is_default(&options->breakdown) &&
           !request_base(request);
}

static bool add_tables(struct sheet *sheet, const struct write_request *request, size_t most,
                       struct error *error)
{
    const struct report_options *options = &request->report;
    if (options->disassemble)
        return sheet_add_disassembly(sheet, request, most, error);
    const char *pattern = options->source ? options->source : options->parent;
    regex_t expression;
    if (pattern && !pattern_compile(&expression, pattern, error))
        return false;
    bool ok = true;
    if (options->source) {
        ok = sheet_add_listings(sheet, request, &expression, most, error);
    } else {
        struct costs *costs = ranking_costs_new(request, pattern ? &expression : NULL);
        sheet_add_ranking(sheet, request, costs, most);
        costs_free(costs);
    }
    if (pattern)
        regfree(&expression);
    return ok;
}

bool sheet_init(struct sheet *sheet, const struct write_request *request, bool is_for_a_person,
                struct error *error)
{
    *sheet = (struct sheet){0};
    const bool is_glance = request->terminal.columns && asks_for_nothing(request);
    sheet_add_heading(sheet, request, is_glance);
    if (request_base(request))
        sheet_add_verdict(sheet, request);
    sheet_add_cautions(sheet, request);
    if (request->terminal.columns)
        sheet_add_strip(sheet, request);
    if (is_glance) {
        sheet_add_glance(sheet, request);
        return true;
    }
    const size_t usual_rows = is_for_a_person ? ROWS_AT_A_GLANCE : SIZE_MAX;
    return add_tables(sheet, request, request->report.top ? request->report.top : usual_rows, error);
}

void sheet_deinit(struct sheet *sheet)
{
    vector_each (table, &sheet->tables) {
        vector_free(&table->columns);
        vector_free(&table->rows);
    }
    vector_free(&sheet->tables);
    vector_free(&sheet->culprits);
    vector_free(&sheet->notes);
    vector_free(&sheet->cautions);
    vector_free(&sheet->chains);
    arena_free(&sheet->arena);
}
