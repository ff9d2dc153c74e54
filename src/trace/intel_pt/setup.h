/* How an Intel PT recording was set up: what is needed to read its packets and to tell the time. */
#pragma once

#include "ingest/info.h"
#include "ingest/record.h"

struct pt_setup {
    bool is_per_cpu, is_snapshot;
    bool has_branches, has_cycles, has_time;
    struct time_conv_record tsc_to_ns;
    unsigned mtc_shift; /* an MTC packet comes every 2^shift ticks of the crystal */
    uint32_t tsc_per_crystal_numerator, tsc_per_crystal_denominator;
    const char *cpu_id;    /* as in struct recording_info */
    uint8_t nominal_ratio; /* the core-to-bus ratio at which the TSC runs */
};

/* `values` are those of the AUXTRACE_INFO record. */
struct pt_setup pt_setup_from(struct cursor values, const struct recording_info *info);
