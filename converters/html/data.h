/*
 * What the page is drawn from: one JSON object, which holds the whole call tree with every weight.
 * page/model/profile.js reads it, and states its layout.
 */
#pragma once

#include "converters/writer.h"

void html_write_data(const struct write_request *request, struct output *output);
