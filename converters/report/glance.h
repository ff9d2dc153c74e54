/* The first screen: who was busy, in which functions, and by which path. */
#pragma once

#include "converters/report/sheet.h"
#include "converters/writer.h"

/* Fills the lines of the terminal that the heading has left. */
void sheet_add_glance(struct sheet *sheet, const struct write_request *request, size_t lines);
