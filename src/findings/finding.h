/*
 * A finding: something that was lost, cut, guessed or refused, as a code, a subject and amounts.
 *
 * Any layer may find one. It stays data, so that it can be filtered, added up and archived, until
 * findings/wording.h makes a sentence of it. The table of those sentences shows what each code's fields hold.
 */
#pragma once

#include "base/string_table.h"
#include "base/weight.h"

/* In the order in which they are told. */
enum finding_code {
    FINDING_NONE,

    FINDING_TRACE_OF_OTHER_KIND,
    FINDING_TRACE_EMPTY,
    FINDING_TRACE_DECODER_ABSENT,
    FINDING_TRACE_WITHOUT_BRANCHES,
    FINDING_TRACE_THREADS_UNKNOWN,
    FINDING_TRACE_TOO_MANY_CPUS,
    FINDING_TRACE_OVERFLOW,
    FINDING_TRACE_GAP,
    FINDING_TRACE_DAMAGE,
    FINDING_TRACE_MISMATCH,
    FINDING_TRACE_IN_KERNEL,
    FINDING_TRACE_CODE_MISSING,
    FINDING_TRACE_WITHOUT_TIMES,

    FINDING_UNFINISHED,
    FINDING_END_UNREADABLE,
    FINDING_PARTS_MISSING,
    FINDING_DESCRIPTION_DAMAGED,
    FINDING_CUT_SHORT,
    FINDING_DAMAGED,
    FINDING_MALFORMED_RECORDS,
    FINDING_TEXT_CUT_SHORT,
    FINDING_TEXT_DAMAGED,
    FINDING_INCOMPLETE,

    FINDING_INTERRUPTED,
    FINDING_LEFT_RUNNING,
    FINDING_DESCENDANTS_FORBIDDEN,
    FINDING_DISTORTED,
    FINDING_LOST,
    FINDING_UNKNOWN_RECORDS,
    FINDING_OUT_OF_ORDER,
    FINDING_MAPS_UNFINISHED,
    FINDING_HYBRID_EVENT,
    FINDING_NEGATIVE_LEFT_OUT,
    FINDING_SUM_SATURATED,
    FINDING_COUNTS_SCALED,
    FINDING_COUNTS_AMBIGUOUS,
    FINDING_LINE_NOT_A_STACK,
    FINDING_TEXT_SKIPPED,
    FINDING_TEXT_MAY_BE_CUT,
    FINDING_TEXT_LACKS,
    FINDING_NEGATIVE_WEIGHTS,
    FINDING_FIELD_UNREADABLE,
    FINDING_ASLEEP_AT_START,
    FINDING_NEVER_SWITCHED,

    FINDING_USER_STACK_MISSING,
    FINDING_SLEEP_WITHOUT_STACK,
    FINDING_STILL_ASLEEP,
    FINDING_TRUNCATED_CHAIN,
    FINDING_TRUNCATED_COPY,
    FINDING_TRUNCATED_UNREADABLE,
    FINDING_TRUNCATED_DEFERRED,
    FINDING_TRUNCATED_OFF_CPU,
    FINDING_TRUNCATED_LBR,
    FINDING_TRUNCATED_SIGNAL,
    FINDING_BROKEN_CHAIN,
    FINDING_BROKEN_IN_GO,
    FINDING_BROKEN_IN_JIT,
    FINDING_BROKEN_UNWINDING,
    FINDING_CALLER_UNPROVEN,
    FINDING_CALLER_UNSAMPLED,
    FINDING_CALLER_UNDESCRIBED,
    FINDING_CALLER_INJECTED,
    FINDING_COUNTED_TRUNCATED,
    FINDING_COUNTED_BROKEN,
    FINDING_COUNTED_UNPROVEN,

    /* What selecting and merging leave to be said. */
    FINDING_SAMPLES_WITHOUT_CPU,
    FINDING_SAMPLES_WITHOUT_TIME,
    FINDING_TRACE_CLIPPED,
    FINDING_METRIC_IN_SOME_INPUTS,
    FINDING_TIMES_IN_SOME_INPUTS,
    FINDING_BASE_FILTERED_AWAY,
    FINDING_UNPLACED_LEFT_OUT,

    /* About a module's files. Most can also be why it lacks names. */
    FINDING_UNNAMED_CODE,
    FINDING_FILE_REFUSED,
    FINDING_FILE_ABSENT,
    FINDING_MEMFD_ABSENT,
    FINDING_DOTNET_PRECOMPILED,
    FINDING_FILE_CUT_SHORT,
    FINDING_FILE_FROM_OTHER_HOST,
    FINDING_FILE_DOUBTFUL,
    FINDING_FILE_REWRITTEN,
    FINDING_FILE_UNPROVEN,
    FINDING_BUILDS_MAY_BE_MIXED,
    FINDING_ONLY_DEBUG_FILE,
    FINDING_DEBUG_FILE_REFUSED,
    FINDING_STRIPPED,
    FINDING_NO_SYMBOL,
    FINDING_NOT_IN_RECORDED_SYMBOLS,
    FINDING_VDSO_ABSENT,
    FINDING_DWZ_FILE_ABSENT,
    FINDING_SPLIT_DWARF_ABSENT,
    FINDING_DWP_UNREADABLE,
    FINDING_DWARF_DAMAGED,
    FINDING_RUST_WITHOUT_DEBUG_INFO,
    FINDING_GO_INLINES_UNREADABLE,
    FINDING_DEBUGINFOD_WITHOUT_SERVER,
    FINDING_DEBUGINFOD_WITHOUT_LIBRARY,
    FINDING_DEBUGINFOD_NOT_BUILT,
    FINDING_KALLSYMS_REFUSED,
    FINDING_VMLINUX_REFUSED,
    FINDING_KERNEL_MODULE_UNLISTED,
    FINDING_KERNEL_NOT_TRACED,
    FINDING_PERF_MAP_ABSENT,
    FINDING_PERF_MAP_STALE,
    FINDING_PERF_MAP_DAMAGED,
    FINDING_PERF_MAP_GAP,
    FINDING_PERF_MAP_REUSED,
    FINDING_PYTHON_TOO_OLD,
    FINDING_PYTHON_UNNAMED,
    FINDING_JITDUMP_ABSENT,
    FINDING_JITDUMP_WITHOUT_HEADER,
    FINDING_JITDUMP_DAMAGED,
    FINDING_JITDUMP_CLOCK,
    FINDING_UNMAPPED,
    FINDING_OUTSIDE_SYSTEM,
    FINDING_NOT_UNWOUND_AGAIN,
    FINDING_FOLDED_WITHOUT_NAMES,
    FINDING_TEXT_WITHOUT_NAMES,
    FINDING_NEVER_SYMBOLIZED,

    /* Sentences that came ready made from an archive. */
    FINDING_QUOTED,
    FINDING_QUOTED_OF_SOME, /* about samples or files that it does not identify */

    /* About one run's outputs. */
    FINDING_UNNAMED_LEADS,
    FINDING_NO_FRAME_MATCHES,
    FINDING_BASE_RECORDED_OTHERWISE,
    FINDING_SOURCE_ABSENT,
    FINDING_SOURCE_CHANGED,
    FINDING_CODE_LEFT_OUT,
    FINDING_METRICS_LEFT_OUT,
    FINDING_SLEEPS_ONLY_SUMMED,
    FINDING_UNTIMED_LEFT_OUT,
    FINDING_UNTIMED_LAID_OUT,
    FINDING_TIMELINE_TOO_LARGE,
    FINDING_CHROME_COARSENED,
    FINDING_SPEEDSCOPE_THINNED,
    FINDING_SPEEDSCOPE_COARSENED,
    FINDING_FIREFOX_COARSENED,
    FINDING_SVG_TOO_DEEP,
    FINDING_SVG_TOO_NARROW,
    FINDING_HTML_THINNED,
    FINDING_PROGRAM_CHOSEN,
    FINDING_PROGRAM_FEW_SAMPLES,
    FINDING_PROGRAM_LACKS_LINES,
    FINDING_PROGRAM_LACKS_DISCRIMINATORS,
    FINDING_COMMAND_FAILED,
    FINDING_NO_GROWTH,
    FINDING_GATE_REMARK,

    FINDING_CODE_COUNT,
};

/* What a code is about. */
enum finding_topic {
    ABOUT_OTHER,
    ABOUT_DAMAGE, /* an input was cut short or damaged */
    ABOUT_LOSS,
    ABOUT_FILES, /* those of a module */
    /* The rest count samples by what befell their stacks. */
    ABOUT_ODD_STACKS,
    ABOUT_TRUNCATED_STACKS,
    ABOUT_BROKEN_STACKS,
    ABOUT_UNPROVEN_CALLERS,
    ABOUT_INJECTED_CALLERS,
};

/* Name the fields when making one. */
struct finding {
    const char *subject; /* what it is about: a path, a module, a metric */
    const char *detail;  /* what was seen of it */
    uint64_t size;       /* an amount that does not add up: an offset, a limit */
    enum finding_code code;

    /* It holds only while samples of this module, process and thread are shown. 0 stands for any. */
    uint32_t module;
    int32_t pid, tid;

    bool is_of_base;         /* of the profile that another is compared with */
    bool is_over_all_events; /* an archive did not say which metric its count is of. The key ends here */
    uint64_t count;          /* adds up */
    uint64_t whole;          /* what the count is a share of, or 0 */
};

/* Distinct findings. A zeroed one is empty. It owns its strings, none of which is NULL. */
struct findings {
    struct finding *items;
    size_t count, capacity;
    struct table_index index;
    struct string_table strings;
};

/* Copies it, or adds its count to that of its like. NULL stands for "". Ignores FINDING_NONE. */
void findings_add(struct findings *findings, struct finding finding);
/* NULL if it has none with that key. */
const struct finding *findings_find(struct findings *findings, struct finding key);
void findings_add_all(struct findings *findings, const struct findings *more);
void findings_free(struct findings *findings);

/* The sum of the counts of one code, leaving out those of a base profile. */
uint64_t findings_count(const struct findings *findings, enum finding_code code);
