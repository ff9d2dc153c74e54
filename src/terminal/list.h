/* The tables of a sheet as lines to scroll through, below the titles of the table that the cursor is in. */
#pragma once

#include "converters/report/pen.h"
#include "terminal/sought.h"

/* Some lines of the screen. */
struct area {
    size_t top, height;
};

struct list_line {
    uint32_t table;
    const struct sheet_row *row; /* or else */
    struct cell text;
};

/* A zeroed one is empty. */
struct list {
    const struct sheet *sheet;
    VECTOR(struct list_line) lines;
    VECTOR(struct table_layout) layouts; /* by table */
    size_t measured_width;
    size_t cursor, first, page; /* `first` is at the top of the screen, and a page has so many lines */
};

/* Keeps the cursor's place. The sheet is borrowed. */
void list_fill(struct list *list, const struct sheet *sheet);
void list_free(struct list *list);

void list_draw(struct list *list, struct area area, const struct sought *search);

/* Says whether the key is one that moves the cursor. */
bool list_move(struct list *list, int key);

/* Puts the cursor there, and scrolls so that some lines around it show. */
void list_reveal(struct list *list, size_t line);

/* NULL if the cursor is on no row. */
const struct sheet_row *list_row(const struct list *list);

/* The last cell of a line. */
const char *list_text(const struct list *list, size_t line);
