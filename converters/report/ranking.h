/* The table of a report: rows by their cost, or by how far it has moved from the base. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"
#include "views/costs/costs.h"

/* The costs from which a ranking can be made. `parent` may be NULL. */
struct costs *ranking_costs_new(const struct write_request *request, const regex_t *parent);

/* Adds a table of up to `most_rows`, whose ids are those of the costs' rows. */
void sheet_add_ranking(struct sheet *sheet, const struct write_request *request, const struct costs *costs,
                       size_t most_rows);
