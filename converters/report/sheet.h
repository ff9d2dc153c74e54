/* What a report says, apart from how it is set. All text is raw: whoever prints it escapes it. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

enum { SHEET_MAX_COLUMNS = 10 };

enum column_role {
    COLUMN_SHARE,  /* a percentage */
    COLUMN_FIGURE, /* any other number */
    COLUMN_DETAIL, /* a number that a narrow terminal does without */
    COLUMN_MODULE,
    COLUMN_FUNCTION, /* always the last */
};

struct sheet_column {
    const char *title;
    enum column_role role;
};

enum tone { TONE_PLAIN, TONE_HOT, TONE_GOOD };

struct cell {
    const char *text;
    enum tone tone;
};

/* A line that explains a row: one way in which its function was reached. */
struct chain {
    const char *share, *callers;
};

struct sheet_row {
    struct cell cells[SHEET_MAX_COLUMNS];
    size_t first_chain, chain_count;
};

struct sheet {
    const char *title;
    string_vector notes; /* the lines between the title and the table */
    VECTOR(struct sheet_column) columns;
    VECTOR(struct sheet_row) rows;
    VECTOR(struct chain) chains;
    const char *footer; /* or NULL */
    struct arena arena;
};

static inline const char *sheet_share(struct sheet *sheet, uint64_t part, uint64_t whole)
{
    return arena_format(&sheet->arena, "%.2f%%", whole ? 100.0 * (double)part / (double)whole : 0.0);
}
