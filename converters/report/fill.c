#include "converters/report/fill.h"

#include "base/pattern.h"
#include "converters/report/callers.h"
#include "converters/report/glance.h"
#include "converters/report/heading.h"
#include "converters/report/instructions.h"
#include "converters/report/listing.h"
#include "converters/report/pen.h"
#include "converters/report/ranking.h"
#include "converters/report/strip.h"
#include "converters/report/tree.h"

/* As many as a person will look at. */
enum { ROWS_AT_A_GLANCE = 30 };

/* A blank line, the titles, the footer, and after the report, the prompt. */
enum { LINES_AROUND_ROWS = 4, FEWEST_ROWS = 3 };

static bool asks_for_nothing(const struct write_request *request)
{
    const struct report_options *options = &request->report;
    return options->sort == SORT_AS_SUITS && !options->top && !options->callers && !options->parent &&
           !options->source && !options->disassemble && !options->tree &&
           breakdown_is_default(&options->breakdown) && !request_base(request);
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
    } else if (options->tree) {
        sheet_add_tree(sheet, request, pattern ? &expression : NULL, most);
    } else {
        struct costs *costs = ranking_costs_new(request, pattern ? &expression : NULL);
        sheet_add_ranking(sheet, request, costs, most);
        costs_free(costs);
    }
    if (pattern)
        regfree(&expression);
    return ok;
}

/* Of the terminal, below what the sheet has so far. */
static size_t lines_left(const struct sheet *sheet, const struct terminal *terminal)
{
    struct pen ruler = {.width = terminal->columns, .is_terminal = true};
    pen_sheet(&ruler, sheet);
    pen_free(&ruler);
    return terminal->lines - MIN(terminal->lines, ruler.lines);
}

static size_t rows_to_show(const struct sheet *sheet, const struct write_request *request,
                           bool is_for_a_person)
{
    const struct report_options *options = &request->report;
    if (options->top || !is_for_a_person)
        return options->top ? options->top : SIZE_MAX;
    /* A listing is as long as its function. */
    if (!request->terminal.columns || options->source || options->disassemble)
        return ROWS_AT_A_GLANCE;
    const size_t left = lines_left(sheet, &request->terminal), lines = left - MIN(left, LINES_AROUND_ROWS);
    return MAX(lines / (options->callers ? 1 + CHAIN_LINES_ON_A_SCREEN : 1), FEWEST_ROWS);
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
        sheet_add_glance(sheet, request, lines_left(sheet, &request->terminal));
        return true;
    }
    return add_tables(sheet, request, rows_to_show(sheet, request, is_for_a_person), error);
}
