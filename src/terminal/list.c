#include "terminal/list.h"

#include "terminal/screen.h"

static void add_text(struct list *list, uint32_t table, const char *text, enum tone tone)
{
    if (text)
        vector_push(&list->lines, (struct list_line){table, NULL, {text, tone}});
}

void list_fill(struct list *list, const struct sheet *sheet)
{
    list->sheet = sheet;
    list->lines.count = list->measured_width = 0;
    for (uint32_t index = 0; index < sheet->tables.count; index++) {
        const struct sheet_table *table = &sheet->tables.items[index];
        add_text(list, index, index ? "" : NULL, TONE_PLAIN);
        add_text(list, index, table->heading, TONE_STRONG);
        vector_each (row, &table->rows)
            vector_push(&list->lines, (struct list_line){index, row});
        add_text(list, index, table->footer, TONE_FAINT);
    }
    list->cursor = MIN(list->cursor, MAX(list->lines.count, 1) - 1);
}

void list_free(struct list *list)
{
    vector_free(&list->lines);
    vector_free(&list->layouts);
}

const struct sheet_row *list_row(const struct list *list)
{
    return list->lines.count ? list->lines.items[list->cursor].row : NULL;
}

const char *list_text(const struct list *list, size_t line)
{
    const struct list_line *at = &list->lines.items[line];
    return at->row ? at->row->cells[list->sheet->tables.items[at->table].columns.count - 1].text
                   : at->text.text;
}

static void measure(struct list *list)
{
    if (list->measured_width == screen_columns())
        return;
    list->measured_width = screen_columns();
    AUTO(pen_free) struct pen ruler = {.width = screen_columns(), .is_terminal = true};
    list->layouts.count = 0;
    vector_each (table, &list->sheet->tables)
        vector_push(&list->layouts, pen_measure(&ruler, table));
}

void list_draw(struct list *list, struct area area, const struct sought *search)
{
    if (!list->lines.count || area.height < 2)
        return;
    measure(list);
    const size_t page = list->page = area.height - 1, count = list->lines.count;
    list->first = MIN(MIN(list->first, list->cursor), count - MIN(count, page));
    list->first = MAX(list->first + page, list->cursor + 1) - page;
    const size_t shown = MIN(page, count - list->first);
    const struct sheet_table *tables = list->sheet->tables.items;
    if (tables->is_tree && tables->rows.count)
        layout_indent(list->layouts.items, tables->rows.items + list->first, shown);

    const uint32_t current = list->lines.items[list->cursor].table;
    pen_row(screen_pen(area.top, 0, SIZE_MAX, (struct look){0}), &tables[current],
            &list->layouts.items[current], NULL);
    for (size_t index = list->first; index < list->first + shown; index++) {
        const struct list_line *line = &list->lines.items[index];
        const struct look look = {index == list->cursor, sought_matches(search, list_text(list, index))};
        struct pen *pen = screen_pen(area.top + 1 + index - list->first, 0, SIZE_MAX, look);
        if (line->row)
            pen_row(pen, &tables[line->table], &list->layouts.items[line->table], line->row);
        else
            pen_text(pen, line->text.text, line->text.tone);
        if (look.is_selected)
            pen_move_to(pen, SIZE_MAX);
    }
}

bool list_move(struct list *list, int key)
{
    const size_t last = MAX(list->lines.count, 1) - 1, page = list->page;
    switch (key) {
    case PRESS_UP:
        list->cursor -= list->cursor > 0;
        return true;
    case PRESS_DOWN:
        list->cursor += list->cursor < last;
        return true;
    case PRESS_PAGE_UP:
        list->cursor -= MIN(list->cursor, page);
        list->first -= MIN(list->first, page);
        return true;
    case PRESS_PAGE_DOWN:
        list->cursor = MIN(list->cursor + page, last);
        list->first += page;
        return true;
    case PRESS_HOME:
    case PRESS_END:
        list->cursor = key == PRESS_END ? last : 0;
        return true;
    default:
        return false;
    }
}

void list_reveal(struct list *list, size_t line)
{
    const size_t page = list->page ? list->page : screen_lines() * 2 / 3;
    list->cursor = line;
    if (line < list->first || line >= list->first + page)
        list->first = line - MIN(line, page / 2);
}
