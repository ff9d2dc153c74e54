/* Activity over time in two lines of a terminal: bars, and under them the seconds that --time takes. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"

/* Adds nothing if the profile has no times. */
void sheet_add_strip(struct sheet *sheet, const struct write_request *request);
