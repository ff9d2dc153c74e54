#include "trace/intel_pt/setup.h"

/* Old recordings stop early, and what they lack reads as zero. */
enum info_value {
    PMU_TYPE,
    TIME_SHIFT,
    TIME_MULTIPLIER,
    TIME_ZERO,
    HAS_TIME_ZERO,
    TSC_MASK, /* masks select bits of the event's config */
    NO_RETURN_COMPRESSION_MASK,
    SWITCH_SOURCE,
    IS_SNAPSHOT,
    IS_PER_CPU,
    MTC_MASK,
    MTC_PERIOD_MASK,
    TSC_PER_CRYSTAL_NUMERATOR,
    TSC_PER_CRYSTAL_DENOMINATOR,
    CYC_MASK,
    NOMINAL_RATIO,
};

/* The kernel traces branches unless the first bit hands that choice to the second. */
enum { CONFIG_PASS_THROUGH = 1 << 0, CONFIG_BRANCH = 1 << 13, CONFIG_MTC_PERIOD_SHIFT = 14 };

struct pt_setup pt_setup_from(struct cursor values, const struct recording_info *info)
{
    uint64_t config = 0;
    vector_each (event, &info->events)
        if (event->type == cursor_u64_at(values, PMU_TYPE))
            config = event->config;
    const struct time_conv_record tsc_to_ns = {
        .shift = cursor_u64_at(values, TIME_SHIFT),
        .multiplier = cursor_u64_at(values, TIME_MULTIPLIER),
        .zero = cursor_u64_at(values, TIME_ZERO),
    };
    return (struct pt_setup){
        .is_per_cpu = cursor_u64_at(values, IS_PER_CPU),
        .is_snapshot = cursor_u64_at(values, IS_SNAPSHOT),
        .has_branches = !(config & CONFIG_PASS_THROUGH) || (config & CONFIG_BRANCH),
        .has_cycles = config & cursor_u64_at(values, CYC_MASK),
        .has_time = (config & cursor_u64_at(values, TSC_MASK)) && cursor_u64_at(values, HAS_TIME_ZERO) &&
                    tsc_to_ns.shift < 64,
        .tsc_to_ns = tsc_to_ns,
        .cpu_id = info->cpu_id,
        .mtc_shift = config >> CONFIG_MTC_PERIOD_SHIFT & 0xf,
        .tsc_per_crystal_numerator = (uint32_t)cursor_u64_at(values, TSC_PER_CRYSTAL_NUMERATOR),
        .tsc_per_crystal_denominator = (uint32_t)cursor_u64_at(values, TSC_PER_CRYSTAL_DENOMINATOR),
        .nominal_ratio = (uint8_t)cursor_u64_at(values, NOMINAL_RATIO),
    };
}
