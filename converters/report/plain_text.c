/* The report as plain text. A file gets every row and whole names; a terminal gets what fits. */
#include "base/text.h"
#include "converters/report/fill.h"

enum {
    GAP = 2,
    CHAIN_INDENT = 4,
    SHARE_WIDTH = 7,
    WIDEST_MODULE = 32,
    WIDEST_MODULE_ON_TERMINAL = 18,
    WIDEST_NAME = 60
};

/* Weights give way before names are squeezed below this. */
enum { ROOM_FOR_NAMES = 20 };

static const char BOLD[] = "\033[1m", FAINT[] = "\033[2m", RESET[] = "\033[0m", ELLIPSIS[] = "...";
static const char *const tone_styles[] = {
    [TONE_HOT] = "\033[31m", [TONE_GOOD] = "\033[32m", [TONE_FAINT] = FAINT};

struct page {
    struct output *output;
    bool colour, is_terminal;
    size_t width;                     /* of a line */
    size_t used;                      /* of the current line */
    size_t widths[SHEET_MAX_COLUMNS]; /* 0: the column is left out */
    char_vector visible;
};

/* Valid until the next call. */
static const char *make_visible(struct page *page, const char *text)
{
    page->visible.count = 0;
    text_append_escaped(&page->visible, text, TEXT_VISIBLE);
    return page->visible.items;
}

static void move_to(struct page *page, size_t position)
{
    for (; page->used < MIN(position, page->width); page->used++)
        output_text(page->output, " ");
}

/* Prints untrusted text in at most `room` columns, and never past the end of the line. `style` may be NULL.
 */
static void put(struct page *page, const char *text, size_t room, const char *style)
{
    const char *visible = make_visible(page, text);
    const size_t columns = text_columns(visible);
    room = MIN(room, page->width - page->used);
    if (style && page->colour)
        output_text(page->output, style);
    if (columns <= room) {
        output_text(page->output, visible);
        page->used += columns;
    } else {
        const size_t dots = MIN(room, strlen(ELLIPSIS));
        page->visible.items[text_fit(visible, room - dots)] = '\0';
        output_format(page->output, "%s%.*s", visible, (int)dots, ELLIPSIS);
        page->used += text_columns(visible) + dots;
    }
    if (style && page->colour)
        output_text(page->output, RESET);
}

/* A long name loses its middle: after a class's template arguments comes the method, which matters most. */
static void put_name(struct page *page, const char *name, const char *style)
{
    AUTO_FREE char *visible = text_escape(name, TEXT_VISIBLE);
    const size_t columns = text_columns(visible), room = page->width - page->used;
    const char *tail = columns <= room ? "" : visible + text_fit(visible, columns - room / 3);
    put(page, name, room - MIN(room, text_columns(tail)), style);
    if (*tail)
        put(page, tail, SIZE_MAX, style);
}

static void put_right(struct page *page, const char *text, size_t end, const char *style)
{
    move_to(page, end - MIN(end, text_columns(text)));
    put(page, text, SIZE_MAX, style);
}

static void end_line(struct page *page)
{
    output_text(page->output, "\n");
    page->used = 0;
}

static void put_line(struct page *page, const char *text, const char *style)
{
    put(page, text, SIZE_MAX, style);
    end_line(page);
}

static void choose_widths(struct page *page, const struct sheet_table *table)
{
    size_t before_names = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct sheet_column *column = &table->columns.items[i];
        size_t width = text_columns(make_visible(page, column->title));
        if (i + 1 < table->columns.count) {
            vector_each (row, &table->rows) {
                const size_t columns = text_columns(make_visible(page, row->cells[i].text));
                width = MAX(width, columns);
            }
            if (column->role == COLUMN_MODULE)
                width = MIN(width, page->is_terminal ? WIDEST_MODULE_ON_TERMINAL : WIDEST_MODULE);
            if (column->role == COLUMN_NAME)
                width = MIN(width, page->is_terminal ? page->width / 3 + 1 : WIDEST_NAME);
            before_names += width + GAP;
        }
        page->widths[i] = width;
    }
    const enum column_role spared[] = {COLUMN_DETAIL, COLUMN_MODULE};
    for (size_t turn = 0; turn < COUNT_OF(spared) && before_names + ROOM_FOR_NAMES > page->width; turn++) {
        for (size_t i = 0; i < table->columns.count; i++) {
            if (table->columns.items[i].role == spared[turn]) {
                before_names -= page->widths[i] + GAP;
                page->widths[i] = 0;
            }
        }
    }
}

/* A NULL row stands for the titles. */
static void put_row(struct page *page, const struct sheet_table *table, const struct sheet_row *row)
{
    size_t start = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct sheet_column *column = &table->columns.items[i];
        const char *text = row ? row->cells[i].text : column->title;
        const char *style = row ? tone_styles[row->cells[i].tone] : BOLD;
        const size_t width = page->widths[i];
        if (!width)
            continue;
        if (i + 1 == table->columns.count) {
            move_to(page, *text ? MAX(start, page->used + GAP) : 0);
            if (column->role == COLUMN_SOURCE)
                put(page, text, SIZE_MAX, style);
            else
                put_name(page, text, style);
        } else if (column->role >= COLUMN_MODULE) {
            move_to(page, MAX(start, page->used + GAP));
            put(page, text, page->is_terminal ? width : SIZE_MAX, style);
        } else {
            put_right(page, text, start + width, style);
        }
        start += width + GAP;
    }
    end_line(page);
}

/* Breaks lines between words, and indents all but the first. */
static void put_paragraph(struct page *page, const char *text, const char *style)
{
    if (style && page->colour)
        output_text(page->output, style);
    while (*text) {
        const size_t length = strcspn(text, " ");
        AUTO_FREE char *word = string_copy(text, length);
        const bool starts_line = page->used == 0;
        if (page->used > GAP && text_columns(make_visible(page, word)) >= page->width - page->used) {
            end_line(page);
            move_to(page, GAP);
        } else if (!starts_line) {
            move_to(page, page->used + 1);
        }
        put_name(page, word, NULL);
        text += length + (text[length] == ' ');
    }
    if (style && page->colour)
        output_text(page->output, RESET);
    end_line(page);
}

static void put_table(struct page *page, const struct sheet *sheet, const struct sheet_table *table)
{
    end_line(page);
    if (table->heading) {
        put_name(page, table->heading, BOLD);
        end_line(page);
    }
    choose_widths(page, table);
    if (table->rows.count)
        put_row(page, table, NULL);
    vector_each (row, &table->rows) {
        put_row(page, table, row);
        for (size_t i = 0; i < row->chain_count; i++) {
            const struct chain *chain = &sheet->chains.items[row->first_chain + i];
            put_right(page, chain->share, CHAIN_INDENT + SHARE_WIDTH, FAINT);
            move_to(page, page->used + GAP);
            put_line(page, chain->callers, FAINT);
        }
    }
    if (table->footer)
        put_line(page, table->footer, FAINT);
}

static void put_sheet(struct page *page, const struct sheet *sheet)
{
    put_line(page, sheet->title, BOLD);
    vector_each (note, &sheet->notes)
        put_line(page, *note, NULL);
    vector_each (caution, &sheet->cautions) {
        AUTO_FREE char *text = string_format("Caution: %s", *caution);
        put_paragraph(page, text, NULL);
    }
    if (sheet->verdict) {
        end_line(page);
        put_paragraph(page, sheet->verdict, BOLD);
    }
    vector_each (culprit, &sheet->culprits)
        put_paragraph(page, *culprit, NULL);
    vector_each (table, &sheet->tables)
        put_table(page, sheet, table);
    if (sheet->closing) {
        end_line(page);
        put_paragraph(page, sheet->closing, NULL);
    }
    if (sheet->hint)
        put_line(page, sheet->hint, FAINT);
}

static bool write_report(const struct write_request *request, struct output *output, struct error *error)
{
    const struct terminal *terminal = &request->terminal;
    struct page page = {
        .output = output,
        .colour = terminal->colour,
        .is_terminal = terminal->columns != 0,
        .width = terminal->columns ? terminal->columns : SIZE_MAX,
    };
    struct sheet sheet;
    const bool ok = sheet_init(&sheet, request, page.is_terminal, error);
    if (ok)
        put_sheet(&page, &sheet);
    vector_free(&page.visible);
    sheet_deinit(&sheet);
    return ok;
}

const struct writer report_writer = {
    .name = "report",
    .suffixes = {{".txt"}},
    .uses_activity = ACTIVITY_ON_TERMINAL,
    .one_metric = true,
    .compares = true,
    .shows_findings = true,
    .write = write_report,
};
