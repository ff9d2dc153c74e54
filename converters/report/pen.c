#include "converters/report/pen.h"

#include "base/text.h"
#include "views/tree/abbreviation.h"

enum {
    GAP = 2,
    CHAIN_INDENT = 4,
    SHARE_WIDTH = 7,
    WIDEST_MODULE = 32,
    WIDEST_MODULE_ON_TERMINAL = 18,
    WIDEST_NAME = 60,
    DEEPEST_INDENT = 200,
};

/* Weights give way before names are squeezed below this. */
enum { ROOM_FOR_NAMES = 32, ROOM_FOR_SOURCE = 48, ROOM_FOR_TREES = 56 };

static const char ELLIPSIS[] = "...";

void pen_free(struct pen *pen)
{
    vector_free(&pen->visible);
}

/* Valid until the next call. */
static const char *make_visible(struct pen *pen, const char *text)
{
    pen->visible.count = 0;
    text_append_escaped(&pen->visible, text, TEXT_VISIBLE);
    return pen->visible.items;
}

static void put(struct pen *pen, const char *visible, enum tone tone)
{
    if (pen->put)
        pen->put(pen->context, visible, tone);
    pen->used += text_columns(visible);
}

void pen_move_to(struct pen *pen, size_t column)
{
    while (pen->used < MIN(column, pen->width))
        put(pen, " ", TONE_PLAIN);
}

static void put_within(struct pen *pen, const char *text, size_t room, enum tone tone)
{
    const char *visible = make_visible(pen, text);
    room = MIN(room, pen->width - pen->used);
    if (text_columns(visible) > room) {
        const size_t dots = MIN(room, strlen(ELLIPSIS));
        pen->visible.count = text_fit(visible, room - dots);
        text_append(&pen->visible, "%.*s", (int)dots, ELLIPSIS);
    }
    put(pen, pen->visible.items, tone);
}

void pen_text(struct pen *pen, const char *text, enum tone tone)
{
    put_within(pen, text, SIZE_MAX, tone);
}

void pen_name(struct pen *pen, const char *name, size_t room, enum tone tone)
{
    room = MIN(room, pen->width - pen->used);
    const char *visible = make_visible(pen, name);
    AUTO_FREE char *shorter = text_columns(visible) > room ? abbreviate_to_fit(visible, room) : NULL;
    put_within(pen, shorter ? shorter : name, room, tone);
}

static void put_right(struct pen *pen, const char *text, size_t end, enum tone tone)
{
    pen_move_to(pen, end - MIN(end, text_columns(text)));
    pen_text(pen, text, tone);
}

static void end_line(struct pen *pen)
{
    put(pen, "\n", TONE_PLAIN);
    pen->used = 0;
    pen->lines++;
}

static void put_line(struct pen *pen, const char *text, enum tone tone)
{
    pen_text(pen, text, tone);
    end_line(pen);
}

/* Breaks lines between words, and indents all but the first. */
static void put_paragraph(struct pen *pen, const char *text, enum tone tone)
{
    while (*text) {
        const size_t length = strcspn(text, " ");
        AUTO_FREE char *word = string_copy(text, length);
        if (pen->used > GAP && text_columns(make_visible(pen, word)) >= pen->width - pen->used) {
            end_line(pen);
            pen_move_to(pen, GAP);
        } else if (pen->used) {
            pen_move_to(pen, pen->used + 1);
        }
        pen_name(pen, word, SIZE_MAX, tone);
        text += length + (text[length] == ' ');
    }
    end_line(pen);
}

void layout_indent(struct table_layout *layout, const struct sheet_row *rows, size_t count)
{
    uint32_t least = count ? rows->depth : 0, most = least;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, rows[i].depth);
        most = MAX(most, rows[i].depth);
    }
    layout->first_depth = least;
    layout->step = (size_t)(most - least) * GAP <= layout->deepest_indent ? GAP : 1;
}

static size_t column_width(struct pen *pen, const struct sheet_table *table, size_t index)
{
    const struct sheet_column *column = &table->columns.items[index];
    size_t width = text_columns(make_visible(pen, column->title));
    vector_each (row, &table->rows) {
        const size_t columns = text_columns(make_visible(pen, row->cells[index].text));
        width = MAX(width, columns);
    }
    if (column->role == COLUMN_MODULE)
        return MIN(width, pen->is_terminal ? WIDEST_MODULE_ON_TERMINAL : WIDEST_MODULE);
    return column->role == COLUMN_NAME ? MIN(width, pen->is_terminal ? pen->width / 3 + 1 : WIDEST_NAME)
                                       : width;
}

static size_t room_for_last_column(struct pen *pen, const struct sheet_table *table)
{
    if (table->is_tree || !table->rows.count)
        return ROOM_FOR_TREES;
    const size_t last = table->columns.count - 1;
    const size_t most = table->columns.items[last].role == COLUMN_SOURCE ? ROOM_FOR_SOURCE : ROOM_FOR_NAMES;
    size_t room = text_columns(table->columns.items[last].title);
    for (size_t i = 0; i < table->rows.count && room < most; i++) {
        const size_t columns = text_columns(make_visible(pen, table->rows.items[i].cells[last].text));
        room = MAX(room, columns);
    }
    return MIN(room, most);
}

struct table_layout pen_measure(struct pen *pen, const struct sheet_table *table)
{
    struct table_layout layout = {0};
    size_t before_names = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const bool is_last = i + 1 == table->columns.count;
        layout.widths[i] = is_last ? SIZE_MAX : column_width(pen, table, i);
        before_names += is_last ? 0 : layout.widths[i] + GAP;
    }
    const size_t room = room_for_last_column(pen, table);
    const enum column_role spared[] = {COLUMN_DETAIL, COLUMN_MODULE};
    for (size_t turn = 0; turn < COUNT_OF(spared) && before_names + room > pen->width; turn++) {
        for (size_t i = 0; i + 1 < table->columns.count; i++) {
            if (table->columns.items[i].role == spared[turn]) {
                before_names -= layout.widths[i] + GAP;
                layout.widths[i] = 0;
            }
        }
    }
    layout.deepest_indent = MIN((pen->width - MIN(pen->width, before_names)) / 2, DEEPEST_INDENT);
    layout_indent(&layout, table->rows.items, table->rows.count);
    return layout;
}

/* Past the deepest indent, a row says its depth. */
static void put_indent(struct pen *pen, const struct table_layout *layout, const struct sheet_row *row)
{
    const size_t indent = (size_t)(row->depth - layout->first_depth) * layout->step;
    pen_move_to(pen, pen->used + MIN(indent, layout->deepest_indent));
    if (indent > layout->deepest_indent) {
        AUTO_FREE char *depth = string_format("[%u] ", row->depth);
        pen_text(pen, depth, TONE_FAINT);
    }
    if (row->mark)
        pen_text(pen, row->mark, TONE_FAINT);
}

void pen_row(struct pen *pen, const struct sheet_table *table, const struct table_layout *layout,
             const struct sheet_row *row)
{
    size_t start = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct sheet_column *column = &table->columns.items[i];
        const char *text = row ? row->cells[i].text : column->title;
        const enum tone tone = row ? row->cells[i].tone : TONE_STRONG;
        const size_t width = layout->widths[i];
        const bool is_last = i + 1 == table->columns.count;
        if (!width || (is_last && !*text))
            continue;
        if (!is_last && column->role < COLUMN_MODULE) {
            put_right(pen, text, start + width, tone);
        } else {
            pen_move_to(pen, i ? MAX(start, pen->used + GAP) : 0);
            if (is_last && row)
                put_indent(pen, layout, row);
            if (is_last && column->role != COLUMN_SOURCE)
                pen_name(pen, text, SIZE_MAX, tone);
            else
                put_within(pen, text, pen->is_terminal ? width : SIZE_MAX, tone);
        }
        start += width + GAP;
    }
}

static void put_table(struct pen *pen, const struct sheet *sheet, const struct sheet_table *table)
{
    end_line(pen);
    if (table->heading)
        put_paragraph(pen, table->heading, TONE_STRONG);
    const struct table_layout layout = pen_measure(pen, table);
    if (table->rows.count) {
        pen_row(pen, table, &layout, NULL);
        end_line(pen);
    }
    vector_each (row, &table->rows) {
        pen_row(pen, table, &layout, row);
        end_line(pen);
        for (size_t i = 0; i < row->chain_count; i++) {
            const struct chain *chain = &sheet->chains.items[row->first_chain + i];
            put_right(pen, chain->share, CHAIN_INDENT + SHARE_WIDTH, TONE_FAINT);
            pen_move_to(pen, pen->used + GAP);
            put_line(pen, chain->callers, TONE_FAINT);
        }
    }
    if (table->footer)
        put_line(pen, table->footer, TONE_FAINT);
}

void pen_sheet(struct pen *pen, const struct sheet *sheet)
{
    put_line(pen, sheet->title, TONE_STRONG);
    vector_each (note, &sheet->notes)
        put_line(pen, *note, TONE_PLAIN);
    vector_each (caution, &sheet->cautions) {
        AUTO_FREE char *text = string_format("Caution: %s", *caution);
        put_paragraph(pen, text, TONE_PLAIN);
    }
    if (sheet->verdict) {
        end_line(pen);
        put_paragraph(pen, sheet->verdict, TONE_STRONG);
    }
    vector_each (culprit, &sheet->culprits)
        put_paragraph(pen, *culprit, TONE_PLAIN);
    vector_each (table, &sheet->tables)
        put_table(pen, sheet, table);
    if (sheet->closing) {
        end_line(pen);
        put_paragraph(pen, sheet->closing, TONE_PLAIN);
    }
    if (sheet->hint)
        put_line(pen, sheet->hint, TONE_FAINT);
}
