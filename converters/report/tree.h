/* The report as a call tree. */
#pragma once

#include "converters/report/figures.h"
#include "views/tree/outline.h"

/* A tree that people read leaves out branches with less than this share of the whole. */
#define TREE_LEAST_SHARE 0.005

/* The row of a grown branch, which becomes its id. */
void add_branch(struct row_maker *maker, const struct outline *outline, branch_id id);

/* Adds a table of the branches that are on show. */
void sheet_add_outline(struct sheet *sheet, const struct write_request *request, struct outline *outline);

/* The heaviest branches, from the functions that match `start` if that is not NULL. */
void sheet_add_tree(struct sheet *sheet, const struct write_request *request, const regex_t *start,
                    size_t most);
