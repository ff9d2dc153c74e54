/* The cells in which the report's tables show costs, or in a comparison, changes. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"
#include "views/costs/costs.h"

/* Fills a table row by row. The first row's cells define the columns. */
struct row_maker {
    struct sheet *sheet;
    struct sheet_table *table;
    const struct write_request *request;
    uint64_t whole; /* what shares are of */
    const char *unit;
    bool shows_means;
    struct sheet_row row; /* in the making */
    size_t cell_count;
};

/* Adds the table to the sheet. */
struct row_maker row_maker_start(struct sheet *sheet, const struct write_request *request,
                                 const char *heading);

void add_cell(struct row_maker *maker, const char *title, enum column_role role, struct cell cell);
void add_name(struct row_maker *maker, const char *title, enum column_role role, const char *text);

/* A share and its weight. A large one may stand out. */
void add_cost(struct row_maker *maker, const char *title, uint64_t weight, bool may_stand_out);

/* The total and self cost of a line of source or an instruction. `nothing` stands for a cost of zero. */
void add_listed_cost(struct row_maker *maker, struct cost cost, const char *nothing, enum tone tone);

/* `margin` may be NULL. */
void add_change(struct row_maker *maker, const char *title, uint64_t before, uint64_t after,
                const double *margin);

void end_row(struct row_maker *maker);
