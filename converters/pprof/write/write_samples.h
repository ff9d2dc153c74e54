/* The samples of a pprof file: one for each thread and stack, or with --timestamps each one recorded. */
#pragma once

#include "converters/pprof/write/plan.h"

struct sample_writer;

/* Adds the texts of all labels to `strings`, so that the string table can be written before the samples. */
struct sample_writer *sample_writer_new(const struct write_request *request, struct pprof_plan *plan,
                                        struct string_table *strings);
void sample_writer_run(struct sample_writer *writer, struct output *output);
void sample_writer_free(struct sample_writer *writer);
