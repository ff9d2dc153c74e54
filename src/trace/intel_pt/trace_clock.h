/*
 * The time within one Intel PT stream.
 *
 * Three clocks refine one another: a rare TSC packet gives the whole time-stamp counter, MTC packets count
 * periods of the crystal since then, and CYC packets count core cycles since the last of either.
 */
#pragma once

#include "trace/intel_pt/setup.h"

/* Set `setup` and zero the rest. */
struct pt_clock {
    const struct pt_setup *setup;
    uint64_t cycles;  /* the sum of all CYC packets */
    uint64_t time_ns; /* on perf's clock; it never falls, and is 0 until it is known */

    uint64_t anchor_tsc, anchor_cycles; /* the last moment that is known exactly */
    uint8_t core_ratio;
    uint64_t crystal_tsc, crystal_periods; /* where a period of the crystal began, and how many have since */
    uint8_t last_mtc, mtc_mask;            /* the mask is 0 until a TMA packet ties the crystal to the TSC */
};

/* A packet lacks the counter's top byte, which is taken from a `reference` reading made at about that time.
 */
void pt_clock_tsc(struct pt_clock *clock, uint64_t low_bits, uint64_t reference);
void pt_clock_tma(struct pt_clock *clock, uint16_t crystal, uint16_t ticks_since_crystal);
void pt_clock_mtc(struct pt_clock *clock, uint8_t mtc);
void pt_clock_cbr(struct pt_clock *clock, uint8_t core_ratio);
void pt_clock_cyc(struct pt_clock *clock, uint64_t cycles);

/* Converts as the kernel documents it for perf_event_mmap_page. */
uint64_t tsc_to_ns(const struct time_conv_record *conversion, uint64_t tsc);
