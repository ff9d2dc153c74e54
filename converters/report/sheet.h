/* What a report says, apart from how it is set. All text is raw: whoever prints it escapes it. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

enum { SHEET_MAX_COLUMNS = 16 };

enum column_role {
    COLUMN_SHARE,  /* a percentage */
    COLUMN_FIGURE, /* any other number */
    COLUMN_DETAIL, /* a number that a narrow terminal does without */
    COLUMN_MODULE, /* a name that a narrow terminal does without */
    COLUMN_NAME,   /* any other name; in the last column it takes the rest of the line */
    COLUMN_SOURCE, /* a line of it, always last */
};

struct sheet_column {
    const char *title;
    enum column_role role;
};

enum tone { TONE_PLAIN, TONE_HOT, TONE_GOOD, TONE_FAINT, TONE_STRONG };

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
    uint32_t id;      /* of what it stands for, in the view that the table was made from */
    uint32_t depth;   /* in a tree */
    const char *mark; /* between the indent and the name; may be NULL */
};

struct sheet_table {
    const char *heading, *footer; /* either may be NULL */
    VECTOR(struct sheet_column) columns;
    VECTOR(struct sheet_row) rows;
    bool is_tree;
};

/* In the order in which it is set. */
struct sheet {
    const char *title;
    const char *verdict;    /* on a comparison, or NULL */
    string_vector culprits; /* its grounds */
    string_vector notes;
    string_vector cautions; /* what changes the meaning of the figures */
    VECTOR(struct sheet_table) tables;
    VECTOR(struct chain) chains;
    const char *closing; /* a paragraph, or NULL */
    const char *hint;    /* or NULL */
    struct arena arena;
};

/* Leaves it empty. */
void sheet_deinit(struct sheet *sheet);

/* Valid until the next is added. */
static inline struct sheet_table *sheet_add_table(struct sheet *sheet, const char *heading)
{
    vector_push(&sheet->tables, (struct sheet_table){heading});
    return vector_last(&sheet->tables);
}

#define SHEET_NOTE(sheet, ...) vector_push(&(sheet)->notes, arena_format(&(sheet)->arena, __VA_ARGS__))

static inline const char *sheet_share(struct sheet *sheet, uint64_t part, uint64_t whole)
{
    return arena_format(&sheet->arena, "%.2f%%", whole ? 100.0 * (double)part / (double)whole : 0.0);
}
