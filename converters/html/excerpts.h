/* The source that --embed-source puts in the page: the lines around those that ran, of hot functions only. */
#pragma once

#include "converters/writer.h"

#include "io/json.h"

/* The JSON member "excerpts". `notes` learns of files that are missing or seem changed. */
void excerpts_write(const struct write_request *request, struct findings *notes, struct json *json);
