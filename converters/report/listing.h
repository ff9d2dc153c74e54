/* The source of functions, with the cost of each line. */
#pragma once

#include <regex.h>

#include "converters/report/sheet.h"
#include "converters/writer.h"

/* Adds a table for each of the costliest functions that match, and fails if there is none. */
MUST_CHECK bool sheet_add_listings(struct sheet *sheet, const struct write_request *request,
                                   const regex_t *functions, size_t most, struct error *error);
