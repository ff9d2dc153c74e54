#include "converters/html/excerpts.h"

#include "views/costs/line_costs.h"

/* A function is hot if its total is at least this share of the opening metric. */
static const double HOT_SHARE = 0.001;

enum { MOST_FUNCTIONS = 500, LINES_BEFORE = 20, LINES_AFTER = 3, WIDEST_LINE = 300 };

static void write_line(const struct source_file *file, uint32_t line, struct json *json)
{
    AUTO_FREE char *text = source_line(file, line);
    const size_t length = text_fit(text, WIDEST_LINE);
    AUTO_FREE char *fitted = string_format("%.*s%s", (int)length, text, text[length] ? "…" : "");
    json_open(json, NULL, '[');
    json_number(json, NULL, line);
    json_string(json, NULL, fitted);
    json_close(json, ']');
}

static void write_excerpt(const struct function_lines *hot, const struct source_file *file, struct json *json)
{
    json_line(json);
    json_open(json, NULL, '[');
    json_string(json, NULL, hot->function.file);
    json_open(json, NULL, '[');
    uint32_t written = 0;
    vector_each (ran, &hot->lines) {
        if (!ran->line || ran->line > file->lines.count)
            continue;
        /* What lies above the function's head is another's, and need not leave the machine. */
        const uint32_t head = MIN(hot->function.line, ran->line);
        const uint32_t first = MAX(head, ran->line - MIN(ran->line, LINES_BEFORE));
        const size_t last = MIN(ran->line + LINES_AFTER, file->lines.count);
        for (uint32_t line = MAX(first, written + 1); line <= last; line++) {
            write_line(file, line, json);
            written = line;
        }
    }
    json_close(json, ']');
    json_close(json, ']');
}

/* The source of the C library is seldom at hand, and dozens of warnings about it would bury the others. */
static const struct source_file *find_source(struct sources *sources, const struct function_lines *hot,
                                             struct findings *notes)
{
    const uint32_t last = vector_last(&hot->lines)->line;
    AUTO(findings_free) struct findings problems = {0};
    sources->notes = &problems;
    const struct source_file *file = last ? sources_find(sources, &hot->function, last) : NULL;
    sources->notes = NULL;
    vector_each (problem, &problems)
        if (hot->function.is_own_code || problem->code != FINDING_SOURCE_ABSENT)
            findings_add(notes, *problem);
    return file;
}

void excerpts_write(const struct write_request *request, struct findings *notes, struct json *json)
{
    const struct series series = request_series(request);
    const double least = HOT_SHARE * (double)series_whole(series, request->view.weight);
    AUTO(line_index_free)
    struct line_index index = line_index_new(request->profile, request->view, series.metric);
    AUTO(line_costs_free) line_costs costs = line_costs_new(&index, series, request->view.weight, NULL);
    AUTO(sources_free) struct sources sources = {request->sources, request->profile};
    size_t count = 0;
    json_open(json, "excerpts", '[');
    vector_each (hot, &costs) {
        if (count == MOST_FUNCTIONS || (double)hot->cost.total < least)
            break;
        const struct source_file *file = find_source(&sources, hot, notes);
        if (file && file->lines.count) {
            count++;
            write_excerpt(hot, file, json);
        }
    }
    json_close(json, ']');
}
