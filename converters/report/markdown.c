/* The report as a Markdown table, for the summary of a CI job. */
#include "base/text.h"
#include "converters/report/fill.h"

static void put_escaped(struct output *output, const char *before, const char *text, const char *after)
{
    AUTO_FREE char *escaped = text_escape(text, TEXT_MARKDOWN);
    output_format(output, "%s%s%s", before, escaped, after);
}

static void put_titles(struct output *output, const struct sheet *sheet)
{
    vector_each (column, &sheet->columns)
        output_format(output, "| %s ", column->title);
    output_text(output, "|\n");
    vector_each (column, &sheet->columns)
        output_text(output,
                    column->role == COLUMN_MODULE || column->role == COLUMN_FUNCTION ? "|:---" : "|---:");
    output_text(output, "|\n");
}

static void put_row(struct output *output, const struct sheet *sheet, const struct sheet_row *row)
{
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const bool stands_out = row->cells[i].tone == TONE_HOT;
        put_escaped(output, stands_out ? "| **" : "| ", row->cells[i].text, stands_out ? "** " : " ");
    }
    output_text(output, "|\n");
    for (size_t i = 0; i < row->chain_count; i++) {
        const struct chain *chain = &sheet->chains.items[row->first_chain + i];
        for (size_t column = 1; column < sheet->columns.count; column++)
            output_text(output, "| ");
        output_format(output, "| %s", chain->share);
        put_escaped(output, " ", chain->callers, " |\n");
    }
}

static bool write_markdown(const struct write_request *request, struct output *output, struct error *error)
{
    struct sheet sheet;
    if (!sheet_init(&sheet, request, ROWS_AT_A_GLANCE, error))
        return false;
    put_escaped(output, "### ", sheet.title, "\n");
    vector_each (note, &sheet.notes)
        put_escaped(output, note == sheet.notes.items ? "\n- " : "- ", *note, "\n");
    if (sheet.rows.count) {
        output_text(output, "\n");
        put_titles(output, &sheet);
    }
    vector_each (row, &sheet.rows)
        put_row(output, &sheet, row);
    if (sheet.footer)
        put_escaped(output, "\n", sheet.footer, "\n");
    sheet_deinit(&sheet);
    return true;
}

const struct writer markdown_writer = {
    .name = "markdown",
    .suffixes = {{".md"}},
    .one_metric = true,
    .compares = true,
    .write = write_markdown,
};
