/* Sets the parts of a sheet in lines of text, for the plain report and the terminal browser alike. */
#pragma once

#include "converters/report/sheet.h"

/* Zero but for the first four fields, it is ready. Nothing that it writes passes the end of a line. */
struct pen {
    /* Gets text without control characters, but for a lone "\n". NULL only counts the lines. */
    void (*put)(void *context, const char *text, enum tone tone);
    void *context;
    size_t width;
    bool is_terminal; /* names are then cut to their columns */
    size_t used;      /* of the current line */
    size_t lines;     /* that have ended */
    char_vector visible;
};

void pen_free(struct pen *pen);

void pen_move_to(struct pen *pen, size_t column);
void pen_text(struct pen *pen, const char *text, enum tone tone);
/* In at most `room` columns. A name that is too long keeps its method. */
void pen_name(struct pen *pen, const char *name, size_t room, enum tone tone);

struct table_layout {
    size_t widths[SHEET_MAX_COLUMNS]; /* 0: the column is left out */
    uint32_t first_depth;             /* of a tree, the one that is not indented */
    uint32_t step;                    /* columns for each level below that */
    size_t deepest_indent;
};

struct table_layout pen_measure(struct pen *pen, const struct sheet_table *table);

/* Fits the indentation to these rows of a tree, for a screen that shows no others. */
void layout_indent(struct table_layout *layout, const struct sheet_row *rows, size_t count);

/* A NULL row stands for the titles. The line is left open. */
void pen_row(struct pen *pen, const struct sheet_table *table, const struct table_layout *layout,
             const struct sheet_row *row);

void pen_sheet(struct pen *pen, const struct sheet *sheet);
