/* The report as a Markdown table, for the summary of a CI job. */
#include "base/text.h"
#include "converters/report/fill.h"

enum { DEEPEST_INDENT = 100 };

static void put_escaped(struct output *output, const char *before, const char *text, const char *after)
{
    AUTO_FREE char *escaped = text_escape(text, TEXT_MARKDOWN);
    output_format(output, "%s%s%s", before, escaped, after);
}

static void put_titles(struct output *output, const struct sheet_table *table)
{
    vector_each (column, &table->columns)
        put_escaped(output, "| ", column->title, " ");
    output_text(output, "|\n");
    vector_each (column, &table->columns)
        output_text(output, column->role >= COLUMN_MODULE ? "|:---" : "|---:");
    output_text(output, "|\n");
}

static void put_row(struct output *output, const struct sheet *sheet, const struct sheet_table *table,
                    const struct sheet_row *row)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *text = row->cells[i].text;
        const bool stands_out = row->cells[i].tone == TONE_HOT;
        output_text(output, "| ");
        for (uint32_t depth = 1; i + 1 == table->columns.count && depth < MIN(row->depth, DEEPEST_INDENT);
             depth++)
            output_text(output, "&nbsp;&nbsp;");
        for (; table->columns.items[i].role == COLUMN_SOURCE && *text == ' '; text++)
            output_text(output, "&nbsp;");
        put_escaped(output, stands_out ? "**" : "", text, stands_out ? "** " : " ");
    }
    output_text(output, "|\n");
    for (size_t i = 0; i < row->chain_count; i++) {
        const struct chain *chain = &sheet->chains.items[row->first_chain + i];
        for (size_t column = 1; column < table->columns.count; column++)
            output_text(output, "| ");
        output_format(output, "| %s", chain->share);
        put_escaped(output, " ", chain->callers, " |\n");
    }
}

static void put_table(struct output *output, const struct sheet *sheet, const struct sheet_table *table)
{
    if (table->heading)
        put_escaped(output, "\n#### ", table->heading, "\n");
    if (table->rows.count) {
        output_text(output, "\n");
        put_titles(output, table);
    }
    vector_each (row, &table->rows)
        put_row(output, sheet, table, row);
    if (table->footer)
        put_escaped(output, "\n", table->footer, "\n");
}

static void put_sheet(struct output *output, const struct sheet *sheet)
{
    put_escaped(output, "### ", sheet->title, "\n");
    if (sheet->verdict)
        put_escaped(output, "\n**", sheet->verdict, ".**\n");
    vector_each (culprit, &sheet->culprits)
        put_escaped(output, culprit == sheet->culprits.items ? "\n> " : ">\n> ", *culprit, "\n");
    vector_each (note, &sheet->notes)
        put_escaped(output, note == sheet->notes.items ? "\n- " : "- ", *note, "\n");
    vector_each (caution, &sheet->cautions)
        put_escaped(output,
                    sheet->notes.count || caution != sheet->cautions.items ? "- **Caution:** "
                                                                           : "\n- **Caution:** ",
                    *caution, "\n");
    vector_each (table, &sheet->tables)
        put_table(output, sheet, table);
    if (sheet->hint)
        put_escaped(output, "\n", sheet->hint, "\n");
}

static bool write_markdown(const struct write_request *request, struct output *output, struct error *error)
{
    struct write_request as_file = *request;
    as_file.terminal = (struct terminal){0};
    AUTO(sheet_deinit) struct sheet sheet = {0};
    const bool ok = sheet_init(&sheet, &as_file, true, error);
    if (ok)
        put_sheet(output, &sheet);
    return ok;
}

const struct writer markdown_writer = {
    .name = "markdown",
    .suffixes = {{".md"}},
    .one_metric = true,
    .compares = true,
    .shows_findings = true,
    .write = write_markdown,
};
