/* The title and notes of a report: what was recorded, and how to read the table. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"

void sheet_add_heading(struct sheet *sheet, const struct write_request *request, bool is_brief);

/* For a comparison: whether anything grew, and what explains it. */
void sheet_add_verdict(struct sheet *sheet, const struct write_request *request);

void sheet_add_cautions(struct sheet *sheet, const struct write_request *request);
