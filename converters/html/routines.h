/* The instructions of hot routines, for --embed-code. The page works out their costs from its stacks. */
#pragma once

#include "converters/writer.h"
#include "io/json.h"
#include "views/code/code_costs.h"

/* By location, the number of its instruction among those written, from 1; or 0. The caller frees it. */
uint32_t *code_number_locations(const struct code_costs *hot);

/* The JSON member "code". */
void code_write(const struct write_request *request, const struct code_costs *hot, struct json *json);
