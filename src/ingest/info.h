/* What a recording says about itself: its events and its machine. Strings are "" where it says nothing. */
#pragma once

#include "base/build_id.h"
#include "base/vector.h"

struct event {
    const char *name; /* as perf prints it: "cpu_core/cycles/ppu" */
    /* Without precision or hybrid PMU: "cycles:u". The halves of a hybrid event share it. */
    const char *comparable_name;
    uint32_t type; /* these two are perf_event_attr's */
    uint64_t config;
    uint32_t group; /* events with the same non-zero group were scheduled together */

    const struct tracepoint *tracepoint; /* NULL unless the recording has its format */

    bool is_clock;           /* cpu-clock or task-clock: periods are nanoseconds */
    bool is_tracepoint;      /* or a probe */
    bool is_dummy;           /* only carries maps and names */
    bool is_off_cpu;         /* periods are nanoseconds asleep; a sample that has a time is taken on waking */
    bool is_context_switch;  /* each sample is its thread leaving the CPU: context-switches, sched_switch */
    bool is_asleep_at_start; /* each sample is the stack of a thread that was, and counts for nothing */
    bool is_cpu_wide;        /* it is known to watch all tasks, as under -a */
    bool samples_every_hit;  /* whatever its periods say: some tracepoints put an amount there */
    bool is_hybrid;          /* counts on one kind of core only */

    /* What its samples hold; for the members of a group read, what their leader's do. */
    bool has_chain, has_lbr_calls, has_user_stack;
    bool excludes_user, excludes_kernel;
    bool chain_excludes_user; /* as under --call-graph dwarf */
    uint32_t max_stack;       /* the most addresses that the kernel puts in a chain; 0: a sysctl decided */
    uint64_t regs_mask;       /* the user registers that are sampled, by perf's numbers */
};

/*
 * Complete once a file is open. A recording in pipe mode describes itself in its first records, which are
 * read on opening too, but may add to that later: `events` can grow and move in recording_next.
 */
struct recording_info {
    VECTOR(struct event) events;
    const char *arch; /* as `uname -m` prints it */
    const char *host, *kernel_release, *perf_version, *command_line;
    const char *cpu_id; /* such as "GenuineIntel,6,85,4" */
    bool is_big_endian;
    bool is_pipe;
    bool is_simpleperf;
    bool sleeps_until_sampled; /* it traced sleeps with no switch records, so a thread's next sample ends one
                                */
    uint32_t lbr_depth;        /* how many calls the processor can record; 0: not said */
    bool has_switches;         /* --switch-events */
    bool has_clock_id;         /* -k: times are on `clock_id` and not on perf's own clock */
    int32_t clock_id;
    uint64_t wall_ns, wall_reference_ns; /* since 1970, and the same moment in record time; 0: unknown */
    uint64_t began_ns, ended_ns;         /* of the recording itself, in record time; 0: unknown */
    const char *directory;               /* of a recording that is one, which may hold kcore_dir */
};

/* An entry of the recording's table of the binaries that were hit. */
struct recorded_binary {
    const char *path; /* the kernel is "[kernel.kallsyms]", or the path of a vmlinux */
    struct build_id build_id;
    bool is_kernel;    /* or one of its modules */
    bool is_ambiguous; /* the path is listed with several ids, of which this is the first */
};
