/* Counts the stretches of a trace that could not be followed, and tells the user why. */
#pragma once

#include "resolve/machine/modules.h"

enum pt_fault {
    FAULT_OVERFLOW,
    FAULT_GAP,
    FAULT_DAMAGE,
    FAULT_MISMATCH, /* the packets do not fit the code */
    FAULT_KERNEL,
    FAULT_MISSING_CODE,
    FAULT_KINDS,
};

/* A zeroed one is empty. */
struct pt_faults {
    uint64_t counts[FAULT_KINDS];
    u64_vector missing_in; /* by module */
};

void pt_faults_count_missing(struct pt_faults *faults, module_id module);
void pt_faults_report(const struct pt_faults *faults, struct modules *modules);
void pt_faults_free(struct pt_faults *faults);
