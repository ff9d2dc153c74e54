/* The numbers of the perf.data format that the kernel's header lacks: perf's own, and recent ones. */
#pragma once

#include <linux/perf_event.h>

#include "base/cursor.h"

enum {
    TYPE_CALLCHAIN_DEFERRED = 22,
    TYPE_LAST_OF_KERNEL = TYPE_CALLCHAIN_DEFERRED,

    /* From here on perf writes them itself, and they have no time. */
    TYPE_FIRST_OF_PERF = 64,
    TYPE_ATTR = 64,
    TYPE_TRACING_DATA = 66,
    TYPE_BUILD_ID = 67,
    TYPE_FINISHED_ROUND = 68,
    TYPE_ID_INDEX = 69,
    TYPE_AUXTRACE_INFO = 70,
    TYPE_AUXTRACE = 71,
    TYPE_STAT_CONFIG = 75,
    TYPE_STAT = 76,
    TYPE_EVENT_UPDATE = 78,
    TYPE_TIME_CONV = 79,
    TYPE_FEATURE = 80,
    TYPE_COMPRESSED = 81,
    TYPE_FINISHED_INIT = 82,
    TYPE_COMPRESSED2 = 83,
    TYPE_LAST_OF_PERF = 84,

    /* simpleperf's own. */
    TYPE_FIRST_OF_SIMPLEPERF = 32768,
    TYPE_KERNEL_SYMBOLS = 32769,
    TYPE_SPLIT = 32772, /* a piece of a record that is too large for the size in a header */
    TYPE_SPLIT_END = 32773,
    TYPE_EVENT_IDS = 32774,
    TYPE_SIMPLEPERF_TRACING_DATA = 32777,
    TYPE_LAST_OF_SIMPLEPERF = 32778,

    /* Types are given out one by one, so anything above this is damage and no novelty. */
    TYPE_LAST_PLAUSIBLE = 0xffff,
};

enum {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_CPU_ID = 9,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_GROUP_DESC = 17,
    FEATURE_STAT = 19,
    FEATURE_SAMPLE_TIME = 21,
    FEATURE_DIRECTORY = 24,
    FEATURE_CPU_CAPS = 28,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_PMU_CAPS = 31,
    FEATURE_ELF_MACHINE = 33,
    FEATURE_SIMPLEPERF_FILES = 128,
    FEATURE_SIMPLEPERF_FACTS = 129,
    FEATURE_SIMPLEPERF_FILES_2 = 132,
    FEATURE_BITS = 256,
};

enum {
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
    MISC_LOST_TO_BPF_FILTER = 1 << 15,
    BRANCH_HAS_COUNTERS = 1 << 19,
    FORMAT_LOST = 1 << 4,
};

enum { EVENT_UPDATE_NAME = 2 };

/* perfconv's own event. A sample of it has the stack of a thread that was asleep as the recording began. */
#define EVENT_ASLEEP_AT_START "asleep-at-start"

/* The name of perfconv's own child until it has become the command. What it does so far is not the command's.
 */
#define COMM_OF_HELD_CHILD "perfconv-exec"

/* Ends a chain, before a cookie that names the user part to come. */
#define CHAIN_USER_DEFERRED ((uint64_t)-640)

/* perf stamps the off-CPU totals that it writes at exit with times from here up. */
#define OFF_CPU_TOTALS_TIME UINT64_C(0xffffffff00000000)

enum { RECORD_HEADER_BYTES = 8 };

/* A record before decoding. */
struct raw_record {
    uint32_t type;
    uint16_t misc;
    struct cursor body;
};

/* Takes one record off `records`, which fails if there is none whole. */
ALWAYS_INLINE struct raw_record raw_record_take(struct cursor *records)
{
    const uint32_t type = cursor_u32(records);
    const uint16_t misc = cursor_u16(records), size = cursor_u16(records);
    return (struct raw_record){type, misc, cursor_take(records, (uint64_t)size - RECORD_HEADER_BYTES)};
}

/* The first of these records. Hot paths pass bytes and call this again: that is cheaper than passing the
 * result. */
ALWAYS_INLINE struct raw_record raw_record_at(struct bytes records, bool swap)
{
    struct cursor cursor = cursor_over(records, swap);
    return raw_record_take(&cursor);
}
