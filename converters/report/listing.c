#include "converters/report/listing.h"

#include "findings/wording.h"

/* A longer run of lines that cost nothing is left out. */
enum { LINES_AROUND = 5, LONGEST_IDLE_RUN = 40 };

struct lister {
    struct sheet *sheet;
    struct sources sources;
    const char *unit;
    uint64_t whole;
};

static void add_line(struct lister *lister, const struct source_file *file, struct line_cost line,
                     bool is_hottest)
{
    struct sheet *sheet = lister->sheet;
    struct sheet_row row = {0};
    const uint64_t weights[] = {line.cost.total, line.cost.self};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        row.cells[2 * i] = (struct cell){weights[i] ? sheet_share(sheet, weights[i], lister->whole) : ".",
                                         is_hottest ? TONE_HOT : TONE_PLAIN};
        row.cells[2 * i + 1].text =
            weights[i] ? arena_string(&sheet->arena, weight_text(lister->unit, weights[i]).text) : ".";
    }
    AUTO_FREE char *text = source_line(file, line.line);
    row.cells[4].text = line.line ? arena_format(&sheet->arena, "%u", line.line) : "?";
    row.cells[5] =
        (struct cell){arena_string(&sheet->arena, text), line.cost.total ? TONE_PLAIN : TONE_FAINT};
    vector_push(&vector_last(&sheet->tables)->rows, row);
}

static void add_idle_lines(struct lister *lister, const struct source_file *file, uint64_t from, uint64_t to)
{
    to = MIN(to, file->lines.count + 1);
    for (uint64_t line = from; line < to; line++) {
        if (to - from > LONGEST_IDLE_RUN && line == from + LINES_AROUND)
            line = to - LINES_AROUND;
        add_line(lister, file, (struct line_cost){(uint32_t)line}, false);
    }
}

static void add_listing(struct lister *lister, const struct function_lines *listed)
{
    static const struct sheet_column columns[] = {{"Total", COLUMN_SHARE}, {"Weight", COLUMN_DETAIL},
                                                  {"Self", COLUMN_SHARE},  {"Weight", COLUMN_DETAIL},
                                                  {"Line", COLUMN_FIGURE}, {"Source", COLUMN_SOURCE}};
    struct sheet *sheet = lister->sheet;
    const struct caption *function = &listed->function;
    const char *total = sheet_share(sheet, listed->cost.total, lister->whole),
               *self = sheet_share(sheet, listed->cost.self, lister->whole);
    struct sheet_table *table = sheet_add_table(
        sheet, arena_format(&sheet->arena, "%s in %s: %s total, %s self", function->text,
                            *function->file ? function->file : function->module, total, self));
    const uint32_t last = vector_last(&listed->lines)->line;
    if (!last || !*function->file) {
        table->footer = "It has no line information: build it with -g, or install its debug symbols.";
        return;
    }
    vector_append(&table->columns, columns, COUNT_OF(columns));
    const struct source_file *file = sources_find(&lister->sources, function, last);
    uint64_t most = 0, next = 0;
    vector_each (line, &listed->lines)
        most = MAX(most, line->cost.total);
    vector_each (line, &listed->lines) {
        if (line->line) {
            next = next             ? next
                   : function->line ? MIN(function->line, line->line)
                                    : line->line - MIN(line->line - 1, LINES_AROUND);
            add_idle_lines(lister, file, next, line->line);
            next = (uint64_t)line->line + 1;
        }
        add_line(lister, file, *line, line->cost.total == most);
    }
    add_idle_lines(lister, file, next, next + LINES_AROUND);
}

void sheet_add_line_costs(struct sheet *sheet, const struct write_request *request, const line_costs *costs,
                          size_t most)
{
    const struct view *view = &request->view;
    AUTO(findings_free) struct findings problems = {0};
    struct lister lister = {sheet,
                            {request->sources, request->profile, &problems},
                            view_unit(view, request->profile, view->metric),
                            series_whole(request_series(request), view->weight)};
    const size_t matches = costs->count;
    for (size_t i = 0; i < MIN(matches, most); i++)
        add_listing(&lister, &costs->items[i]);
    if (matches > most)
        sheet->hint = arena_format(&sheet->arena, "%zu more; --top %zu shows all.", matches - most, matches);
    /* Whoever reads the report from a file does not see the summary. */
    vector_each (problem, &problems)
        SHEET_NOTE(sheet, "Caution: %s", finding_sentence(problem, &sheet->arena));
    findings_add_all(request->notes, &problems);
    sources_free(&lister.sources);
}

bool sheet_add_listings(struct sheet *sheet, const struct write_request *request, const regex_t *functions,
                        size_t most, struct error *error)
{
    AUTO(line_index_free)
    struct line_index index = line_index_new(request->profile, request->view, request->view.metric);
    AUTO(line_costs_free)
    line_costs costs = line_costs_new(&index, request_series(request), request->view.weight, functions);
    const bool matches = costs.count > 0;
    sheet_add_line_costs(sheet, request, &costs, most);
    return matches ||
           FAIL(error, "--source %s matches no function that has samples; the report lists those that do",
                request->report.source);
}
