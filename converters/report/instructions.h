/* The instructions of functions, with their costs and between their source lines. */
#pragma once

#include <regex.h>

#include "converters/report/sheet.h"
#include "converters/writer.h"
#include "views/code/code_choice.h"

/*
 * Adds a table for each of the costliest routines that hold chosen code; `chosen` is one of code_choice.h.
 * Where code cannot be read, its table has no rows, and a footer that says why. If that goes for all, or none
 * has samples, the sheet is still good, but this fails with the cause.
 */
bool sheet_add_instructions(struct sheet *sheet, const struct write_request *request, const bool *chosen,
                            size_t most, struct error *error);

/* The same for the functions that --disassemble matches. */
MUST_CHECK bool sheet_add_disassembly(struct sheet *sheet, const struct write_request *request, size_t most,
                                      struct error *error);
