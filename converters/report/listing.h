/* The source of functions, with the cost of each line. */
#pragma once

#include <regex.h>

#include "converters/report/sheet.h"
#include "converters/writer.h"
#include "views/costs/line_costs.h"

/* Adds a table for each of the first functions. */
void sheet_add_line_costs(struct sheet *sheet, const struct write_request *request, const line_costs *costs,
                          size_t most);

/* The same for the costliest functions that match. It fails if there is none. */
MUST_CHECK bool sheet_add_listings(struct sheet *sheet, const struct write_request *request,
                                   const regex_t *functions, size_t most, struct error *error);
