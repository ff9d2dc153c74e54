/*
 * One decoded record of a recording, free of perf's encodings.
 *
 * Numbers are in the host's byte order. Strings, bytes and cursors borrow from the input and are valid until
 * the next recording_next; the cursors swap as they read.
 */
#pragma once

#include "base/build_id.h"
#include "io/file_identity.h"

/* A pid, tid or cpu that was not recorded. */
enum { NOT_RECORDED = -1 };

/* What the CPU was running. The values are the kernel's. */
enum cpu_mode {
    CPU_MODE_UNKNOWN,
    CPU_MODE_KERNEL,
    CPU_MODE_USER,
    CPU_MODE_HYPERVISOR,
    CPU_MODE_GUEST_KERNEL,
    CPU_MODE_GUEST_USER,
};

/* Entries of a call chain from CHAIN_FIRST_MARKER up are no addresses: they say whose addresses follow. */
#define CHAIN_HYPERVISOR ((uint64_t)-32)
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)
#define CHAIN_GUEST ((uint64_t)-2048)
#define CHAIN_GUEST_KERNEL ((uint64_t)-2176)
#define CHAIN_GUEST_USER ((uint64_t)-2560)
#define CHAIN_FIRST_MARKER ((uint64_t)-4095)

enum regs_abi { REGS_ABSENT, REGS_32_BIT, REGS_64_BIT };

/* An entry of `lbr_calls` or `branches` is three 64-bit numbers: from, to, flags. */
enum { BRANCH_BYTES = 24 };

/* What a sample of sched_switch says. Tasks are numbered as the kernel sees them, whatever perf's namespace.
 */
struct handover {
    uint32_t from_task, to_task; /* 0: the idle task */
    bool is_known, is_preempted;
};

/*
 * One sample of one event. A group read yields one for each member that advanced, all with the same stack.
 * A cursor over something that the sample lacks is empty.
 */
struct sample_record {
    uint64_t period;
    uint64_t ip;        /* 0: not recorded */
    bool repeats_stack; /* all but `event` and `period` is as in the previous record: a group's next member */
    bool was_deferred;  /* its user part came apart from it, under a limit of its own */
    bool lacks_user_part; /* it was deferred, and never came */
    struct cursor chain;  /* 64-bit entries, leaf first, markers included, a deferred user part merged in */
    /*
     * Only under --call-graph lbr. Each `from` is a call site and not a return address. They take the place
     * of the callers in the user part of `chain`.
     */
    struct cursor lbr_calls;
    struct cursor branches; /* only under -b: the last branches taken, of every kind, newest first */
    enum regs_abi regs_abi;
    struct cursor regs;      /* user registers: 64 bits for each bit of the event's regs_mask, lowest first */
    struct cursor stack;     /* the valid bytes of the user stack, from the stack pointer up */
    uint64_t stack_capacity; /* the room that the kernel had for them */
    uint64_t cgroup;         /* its id; 0: not recorded */
    uint64_t data_addr;      /* 0: not recorded */
    struct cursor raw_data;  /* of a tracepoint: see events/tracepoint.h */
    struct handover handover;
};

/* The kernel's own maps have CPU_MODE_KERNEL. */
struct mmap_record {
    uint64_t start, size, file_offset;
    const char *path;
    struct build_id build_id;  /* the record's own; if it has none, see recording_build_id */
    struct file_identity file; /* only where it has none */
    bool is_executable;
    bool is_generated; /* simpleperf made this up for a piece of JIT code, whose symbols it has */
};

struct comm_record {
    const char *name;
    bool is_exec;
};

/* Forks and exits. The record's pid and tid are those of the task that begins or ends. */
struct task_record {
    int32_t parent_pid, parent_tid;
    bool is_synthesized; /* a fork that perf made up for a task that already ran: it inherits no maps */
};

/* The record's own thread leaves or enters its CPU. */
struct switch_record {
    bool is_out, is_preempted;
    int32_t other_pid, other_tid; /* who comes next or came before; only in CPU-wide recordings */
};

/* Code that the kernel made at run time. */
struct ksymbol_record {
    uint64_t start, size;
    const char *name;
    bool is_removed;
};

struct cgroup_record {
    uint64_t id;
    const char *path;
};

/* Marks the moment of a loss. The total is in the report, and is not always the sum of these. */
struct lost_record {
    uint64_t count;
};

enum { AUXTRACE_INTEL_PT = 1, AUXTRACE_CORESIGHT = 3, AUXTRACE_ARM_SPE = 4 };

struct auxtrace_info_record {
    uint32_t type;
    struct cursor values; /* 64-bit numbers whose meaning depends on the type */
};

/* A piece of a hardware trace. It has no time, and so overtakes timed records that precede it in the file. */
struct auxtrace_record {
    uint32_t stream;    /* pieces of one stream join up; the record's tid or cpu says whose it is */
    uint64_t offset;    /* of the piece in its stream */
    uint64_t reference; /* the hardware's clock when perf collected it */
    struct bytes data;
    bool data_lasts; /* until recording_free, so that it needs no copy */
};

/* The kernel wrote this much of a hardware trace. */
struct aux_record {
    uint64_t offset, size;
    bool is_truncated; /* the buffer was full: trace is missing after it */
};

/* time_ns = zero + (ticks * multiplier >> shift) */
struct time_conv_record {
    uint64_t shift, multiplier, zero;
};

enum record_type {
    RECORD_SAMPLE,
    RECORD_MMAP,
    RECORD_COMM,
    RECORD_FORK,
    RECORD_EXIT,
    RECORD_SWITCH,
    RECORD_KSYMBOL,
    RECORD_CGROUP,
    RECORD_LOST,
    RECORD_AUXTRACE_INFO,
    RECORD_AUXTRACE,
    RECORD_AUX,
    RECORD_ITRACE_START, /* the record's thread is being traced on its cpu from now on */
    RECORD_TIME_CONV,
};

struct record {
    enum record_type type;
    enum cpu_mode mode;
    uint32_t event;   /* an index into the recording's events */
    int32_t pid, tid; /* whom the record is about */
    int32_t cpu;
    uint64_t time_ns; /* 0: none, as for what perf synthesized and for the off-CPU totals at the end */
    union {
        struct sample_record sample;
        struct mmap_record mmap;
        struct comm_record comm;
        struct task_record task;
        struct switch_record context_switch;
        struct ksymbol_record ksymbol;
        struct cgroup_record cgroup;
        struct lost_record lost;
        struct auxtrace_info_record auxtrace_info;
        struct auxtrace_record auxtrace;
        struct aux_record aux;
        struct time_conv_record time_conv;
    };
};
