/* Works out what a report says. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"

/*
 * A report that a person will read at once, on a terminal or in a comment, has fewer rows and gives its
 * verdict. The request must outlive the sheet, which needs sheet_deinit even after a failure.
 */
MUST_CHECK bool sheet_init(struct sheet *sheet, const struct write_request *request, bool is_for_a_person,
                           struct error *error);
