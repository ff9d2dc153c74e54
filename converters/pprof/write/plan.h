/*
 * Decides what of a profile goes into a pprof file, in which order and under which ids.
 *
 * The aim is a small file: whatever no sample reaches is left out, the commonest locations get the shortest
 * ids, and samples with the same callers lie together, where deflate finds them.
 */
#pragma once

#include "converters/writer.h"

/* Some entries of one of the profile's tables, renumbered from 1. */
struct numbering {
    id_vector order; /* the profile's ids, in the order of the file's */
    id_vector ids;   /* by the profile's id: the file's, or 0 */
};

struct column {
    metric_id metric;
    enum weight_kind weight;
};

struct pprof_plan {
    struct numbering modules, functions, locations;
    VECTOR(struct column) columns; /* a metric's count of samples, if it has one, precedes its weight */
    id_vector weight_columns;      /* by metric; NO_ID for one that never fired */
    string_vector type_names;      /* by metric: what the file calls it */
    struct string_table names;     /* holds those */
    id_vector totals;              /* all of them, by stack, in the order of a walk through the tree */
};

void pprof_plan_init(struct pprof_plan *plan, const struct write_request *request);
void pprof_plan_deinit(struct pprof_plan *plan);
