#include "converters/report/listing.h"

#include "converters/report/figures.h"
#include "findings/wording.h"

/* A longer run of lines that cost nothing is left out. */
enum { LINES_AROUND = 5, LONGEST_IDLE_RUN = 40 };

static void add_line(struct row_maker *maker, const struct source_file *file, struct line_cost line,
                     bool is_hottest)
{
    struct arena *arena = &maker->sheet->arena;
    AUTO_FREE char *text = source_line(file, line.line);
    add_listed_cost(maker, line.cost, ".", is_hottest ? TONE_HOT : TONE_PLAIN);
    add_cell(maker, "Line", COLUMN_FIGURE,
             (struct cell){line.line ? arena_format(arena, "%u", line.line) : "?"});
    add_cell(maker, "Source", COLUMN_SOURCE,
             (struct cell){arena_string(arena, text), line.cost.total ? TONE_PLAIN : TONE_FAINT});
    end_row(maker);
}

static void add_idle_lines(struct row_maker *maker, const struct source_file *file, uint64_t from,
                           uint64_t to)
{
    to = MIN(to, file->lines.count + 1);
    for (uint64_t line = from; line < to; line++) {
        if (to - from > LONGEST_IDLE_RUN && line == from + LINES_AROUND)
            line = to - LINES_AROUND;
        add_line(maker, file, (struct line_cost){(uint32_t)line}, false);
    }
}

static void add_listing(struct row_maker *maker, struct sources *sources, const struct function_lines *listed)
{
    struct sheet *sheet = maker->sheet;
    const struct caption *function = &listed->function;
    const char *total = sheet_share(sheet, listed->cost.total, maker->whole),
               *self = sheet_share(sheet, listed->cost.self, maker->whole);
    maker->table->heading = arena_format(&sheet->arena, "%s in %s: %s total, %s self", function->text,
                                         *function->file ? function->file : function->module, total, self);
    const uint32_t last = vector_last(&listed->lines)->line;
    if (!last || !*function->file) {
        maker->table->footer = "It has no line information: build it with -g, or install its debug symbols.";
        return;
    }
    const struct source_file *file = sources_find(sources, function, last);
    uint64_t most = 0, next = 0;
    vector_each (line, &listed->lines)
        most = MAX(most, line->cost.total);
    vector_each (line, &listed->lines) {
        if (line->line) {
            next = next             ? next
                   : function->line ? MIN(function->line, line->line)
                                    : line->line - MIN(line->line - 1, LINES_AROUND);
            add_idle_lines(maker, file, next, line->line);
            next = (uint64_t)line->line + 1;
        }
        add_line(maker, file, *line, line->cost.total == most);
    }
    add_idle_lines(maker, file, next, next + LINES_AROUND);
}

void sheet_add_line_costs(struct sheet *sheet, const struct write_request *request, const line_costs *costs,
                          size_t most)
{
    AUTO(findings_free) struct findings problems = {0};
    AUTO(sources_free) struct sources sources = {request->sources, request->profile, &problems};
    const size_t matches = costs->count;
    for (size_t i = 0; i < MIN(matches, most); i++) {
        struct row_maker maker = row_maker_start(sheet, request, NULL);
        add_listing(&maker, &sources, &costs->items[i]);
    }
    if (matches > most)
        sheet->hint = arena_format(&sheet->arena, "%zu more; --top %zu shows all.", matches - most, matches);
    /* Whoever reads the report from a file does not see the summary. */
    vector_each (problem, &problems)
        SHEET_NOTE(sheet, "Caution: %s", finding_sentence(problem, &sheet->arena));
    findings_add_all(request->notes, &problems);
}

bool sheet_add_listings(struct sheet *sheet, const struct write_request *request, const regex_t *functions,
                        size_t most, struct error *error)
{
    AUTO(line_index_free)
    struct line_index index = line_index_new(request->profile, request->view, request->view.metric);
    AUTO(line_costs_free)
    line_costs costs = line_costs_new(&index, request_series(request), request->view.weight, functions);
    sheet_add_line_costs(sheet, request, &costs, most);
    return costs.count ||
           FAIL(error, "--source %s matches no function that has samples; the report lists those that do",
                request->report.source);
}
