/* The sheets that only the browser has. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"
#include "views/costs/owners.h"

/* A row's id is its place among the shares, or NO_ID for all. */
void sheet_add_owners(struct sheet *sheet, const struct write_request *request,
                      const struct owner_shares *shares);

/* A row's id is its metric. */
void sheet_add_metrics(struct sheet *sheet, const struct write_request *request);

/* The verdict's grounds and every caution, in lines of this width. */
void sheet_add_notes(struct sheet *sheet, const struct write_request *request, size_t width);

void sheet_add_help(struct sheet *sheet);
