#include "trace/intel_pt/trace_clock.h"

enum { TSC_PACKET_BITS = 56, TMA_CRYSTAL_BITS = 16, MTC_BITS = 8 };

uint64_t tsc_to_ns(const struct time_conv_record *conversion, uint64_t tsc)
{
    const unsigned shift = conversion->shift % 64;
    const uint64_t high = tsc >> shift, low = tsc - (high << shift);
    return conversion->zero + high * conversion->multiplier + (low * conversion->multiplier >> shift);
}

static uint64_t estimated_tsc(const struct pt_clock *clock)
{
    const uint64_t cycles = clock->cycles - clock->anchor_cycles;
    return clock->anchor_tsc +
           (clock->core_ratio ? cycles * clock->setup->nominal_ratio / clock->core_ratio : 0);
}

static void advance_to(struct pt_clock *clock, uint64_t tsc)
{
    if (clock->anchor_tsc && clock->setup->has_time) {
        const uint64_t time_ns = tsc_to_ns(&clock->setup->tsc_to_ns, tsc);
        clock->time_ns = MAX(clock->time_ns, time_ns);
    }
}

static void anchor_at(struct pt_clock *clock, uint64_t tsc)
{
    clock->anchor_tsc = tsc;
    clock->anchor_cycles = clock->cycles;
    advance_to(clock, tsc);
}

static uint64_t crystal_to_tsc(const struct pt_setup *setup, uint64_t ticks)
{
    return ticks * setup->tsc_per_crystal_numerator / setup->tsc_per_crystal_denominator;
}

void pt_clock_tsc(struct pt_clock *clock, uint64_t low_bits, uint64_t reference)
{
    const unsigned spare_bits = 64 - TSC_PACKET_BITS;
    const int64_t distance = (int64_t)((low_bits - reference) << spare_bits) / (1 << spare_bits);
    anchor_at(clock, reference ? reference + (uint64_t)distance : low_bits);
    clock->mtc_mask = 0;
}

void pt_clock_tma(struct pt_clock *clock, uint16_t crystal, uint16_t ticks_since_crystal)
{
    const struct pt_setup *setup = clock->setup;
    if (!clock->anchor_tsc || !setup->tsc_per_crystal_denominator)
        return;
    const unsigned into_period = crystal & ((1U << setup->mtc_shift) - 1);
    clock->crystal_tsc = clock->anchor_tsc - ticks_since_crystal - crystal_to_tsc(setup, into_period);
    clock->crystal_periods = 0;
    clock->last_mtc = (uint8_t)(crystal >> setup->mtc_shift);
    /* With a long period, the first MTC packet has bits that this one lacks. */
    clock->mtc_mask = (uint8_t)((1U << MIN(TMA_CRYSTAL_BITS - setup->mtc_shift, MTC_BITS)) - 1);
}

void pt_clock_mtc(struct pt_clock *clock, uint8_t mtc)
{
    if (!clock->mtc_mask)
        return;
    clock->crystal_periods += (uint8_t)(mtc - clock->last_mtc) & clock->mtc_mask;
    clock->last_mtc = mtc;
    clock->mtc_mask = UINT8_MAX;
    anchor_at(clock, clock->crystal_tsc +
                         crystal_to_tsc(clock->setup, clock->crystal_periods << clock->setup->mtc_shift));
}

void pt_clock_cbr(struct pt_clock *clock, uint8_t core_ratio)
{
    if (clock->anchor_tsc)
        anchor_at(clock, estimated_tsc(clock));
    clock->core_ratio = core_ratio;
}

void pt_clock_cyc(struct pt_clock *clock, uint64_t cycles)
{
    if (!clock->setup->has_cycles)
        return;
    clock->cycles += cycles;
    advance_to(clock, estimated_tsc(clock));
}
