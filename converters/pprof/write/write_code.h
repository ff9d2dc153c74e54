/* The hot routines as comments, for --embed-code. */
#pragma once

#include "converters/pprof/comment_syntax.h"
#include "converters/writer.h"

void write_code_comments(struct comment_list *list, const struct write_request *request);
