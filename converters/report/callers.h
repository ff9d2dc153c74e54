/* The call chains through which each row of a report came by its cost. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"
#include "views/costs/costs.h"

/* Under each row of a report that is fitted to the terminal. */
enum { CHAIN_LINES_ON_A_SCREEN = 3 };

/* `shown` has the row of `costs` for each row of the last table. The chains add up to self, or to total. */
void sheet_add_callers(struct sheet *sheet, const struct write_request *request, const struct costs *costs,
                       const id_vector *shown, bool of_self);
