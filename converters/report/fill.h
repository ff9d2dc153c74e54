/* Works out what a report says. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"

/* As many as a person will look at. */
enum { ROWS_AT_A_GLANCE = 30 };

/* `default_rows` applies unless the request has a number. The request must outlive the sheet. */
MUST_CHECK bool sheet_init(struct sheet *sheet, const struct write_request *request, size_t default_rows,
                           struct error *error);
void sheet_deinit(struct sheet *sheet);
